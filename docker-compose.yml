# docker compose up                            serves the room on port 8000
# docker compose --profile replicas up proxy   two replicas behind nginx, on port 8080
# Settings go in a file named .env beside this one, such as DESCENTLAB_CLASS_CODE=gradient.
# Needs Compose 2.24 or later.
name: descentlab

x-server: &server
  build:
    context: .
    dockerfile: backend/Dockerfile
  env_file:
    - path: .env
      required: false
  environment:
    DESCENTLAB_CLASSROOM: "true"
    DESCENTLAB_CLASS_CODE:
    DESCENTLAB_PUBLIC_URL:
    # These win over .env: the ports, the health check and the volumes depend on them.
    DESCENTLAB_HOST: 0.0.0.0
    DESCENTLAB_PORT: "8000"
    DESCENTLAB_DATA_DIR: /data
    DESCENTLAB_CACHE_DIR: /var/cache/descentlab
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging: &logging
    driver: local

services:
  server:
    <<: *server
    volumes: ["datasets:/data", "kernels:/var/cache/descentlab"]
    ports:
      - "${PUBLISH:-8000}:8000"

  replica1:
    <<: *server
    volumes: ["datasets:/data", "kernels1:/var/cache/descentlab"]
    profiles: [replicas]

  replica2:
    <<: *server
    volumes: ["datasets:/data", "kernels2:/var/cache/descentlab"]
    profiles: [replicas]

  proxy:
    image: nginx:1.30-alpine
    profiles: [replicas]
    depends_on:
      replica1: { condition: service_healthy }
      replica2: { condition: service_healthy }
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    ports:
      - "${PUBLISH_PROXY:-8080}:8080"
    restart: unless-stopped
    logging: *logging

volumes:
  datasets:
  # One for each container, since two that start together would compile into the same files.
  kernels:
  kernels1:
  kernels2:
