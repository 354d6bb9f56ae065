wait_for "the masters to be set up" is_unlocked
user robot-strawberry-controller superuser "$USER_TOKEN"
put_if_absent //sys/@ui_config '{}'
put_if_absent //sys/@ui_config/chyt_controller_base_url {{ url }}
