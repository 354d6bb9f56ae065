# The native driver talks to the masters as root, and needs neither a proxy nor a token.
export YT_DRIVER_CONFIG_PATH="${BASH_SOURCE[0]%/*}/client.yson"

# The masters' own Job removes this lock when it is done.
is_unlocked() { ! exists //sys/@provision_lock; }
