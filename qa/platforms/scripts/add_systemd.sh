# shellcheck shell=bash
add_packages systemd-sysv dbus sudo man-db
