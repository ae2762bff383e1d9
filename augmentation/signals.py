"""Sent after the commit, with labeling.signals.announce."""

from django.dispatch import Signal

samples_made = Signal()
reviews_saved = Signal()
