"""Optimizers, schedules, line searches and batch sampling."""
