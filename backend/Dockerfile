# Built from the repository's root: docker build -f backend/Dockerfile -t descentlab .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY backend/descentlab backend/descentlab
COPY frontend frontend
RUN python -m venv /opt/descentlab \
    && /opt/descentlab/bin/pip install --no-cache-dir --constraint constraints.txt '.[video]'

FROM python:3.11-slim
COPY --from=build /opt/descentlab /opt/descentlab
ENV PATH=/opt/descentlab/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DESCENTLAB_HOST=0.0.0.0 \
    DESCENTLAB_IN_CONTAINER=true \
    DESCENTLAB_DATA_DIR=/data \
    MPLCONFIGDIR=/var/cache/descentlab/matplotlib \
    DESCENTLAB_CACHE_DIR=/var/cache/descentlab
RUN useradd --uid 10001 --no-create-home descentlab \
    && install --directory --owner descentlab /data /var/cache/descentlab
USER descentlab
# The folder stays writable: on another kind of processor, the first start compiles them again.
RUN descentlab compile

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/v1/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["descentlab", "serve"]
