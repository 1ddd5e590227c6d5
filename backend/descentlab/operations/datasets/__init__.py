"""Uploading, listing and summarising tables."""
