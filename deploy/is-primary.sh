#!/usr/bin/env bash
# HAProxy's check of a PostgreSQL server. HAProxy passes on no environment, so the user and the password
# are in a file beside this one, as `user=pith password=…`.
login=$(<"$(dirname "$0")/postgres-login")
[[ $(psql "host=$HAPROXY_SERVER_ADDR port=$HAPROXY_SERVER_PORT dbname=postgres $login" -Atc 'SELECT pg_is_in_recovery()') == f ]]
