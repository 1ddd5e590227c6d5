"""A talk of scenes, their sliders, and the web page that holds them with every run worked out."""
