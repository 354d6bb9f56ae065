# The API server does not start without this list, which only the web interface uses.
task.universal: [SHELL]
