"""DolphinScheduler, on real servers."""
