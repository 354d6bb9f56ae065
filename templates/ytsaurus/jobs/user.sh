wait_for "the masters to be set up" is_unlocked
user {{ name }} {{ rank }} "$USER_TOKEN"
