#!/bin/bash
# Creates or upgrades the tables. As in Apache's image, `DATABASE` has no default here.
read -ra options <<<"$JAVA_OPTS"
"$JAVA_HOME/bin/java" "${options[@]}" -cp "$PWD/tools/conf:$PWD/tools/libs/*:$PWD/tools/sql" \
  "-Dspring.profiles.active=upgrade,$DATABASE" org.apache.dolphinscheduler.tools.datasource.UpgradeDolphinScheduler
