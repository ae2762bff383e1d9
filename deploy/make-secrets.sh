#!/bin/sh
# make-secrets.sh FOLDER DATABASE_HOST:PORT REDIS_HOST:PORT
# Makes the passwords once, and the files from which each service reads them.
set -eu
cd "$1"
for name in postgres-password redis-password; do
  [ -s $name ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > $name
done
printf 'postgres://semblanza:%s@%s/semblanza' "$(cat postgres-password)" "$2" > database-url
printf 'redis://:%s@%s/0' "$(cat redis-password)" "$3" > redis-url
# Redis keeps nothing: the job table is the truth, and lost messages are sent again.
printf 'requirepass %s\nsave ""\n' "$(cat redis-password)" > redis.conf
