#!/bin/bash
# Starts one server as Apache's script does. Java is a child of this shell, so no signal reaches it.
export SPRING_PROFILES_ACTIVE=${DATABASE:-postgresql}
read -ra options <<<"$JAVA_OPTS"
"$JAVA_HOME/bin/java" "${options[@]}" -cp "$PWD/conf:$PWD/libs/*" "$MAIN_CLASS"
