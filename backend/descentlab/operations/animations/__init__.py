"""Playback as a GIF or a video."""
