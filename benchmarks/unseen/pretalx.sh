#!/usr/bin/env bash
# pretalx (AGPL), which plans conferences, on SQLite. Django renders its pages, with some htmx and one Vue screen.
# Installing needs Python 3.11 or later, and npm.
set -euo pipefail

# Points pretalx at the data in $1, and the port $2. Mail goes to the console.
configure() {
  export PRETALX_DATA_DIR=$1 PRETALX_SITE_URL=http://127.0.0.1:$2 PRETALX_FILESYSTEM_STATIC=$top/static
  export PYTHONPATH=$top DJANGO_SETTINGS_MODULE=offline_settings
}

do_install() {
  rm -rf seed static
  mkdir seed
  python3 -m venv --clear venv
  venv/bin/pip install -qq pretalx==2025.2.2 django==5.2.20 waitress==3.0.2
  cat > offline_settings.py <<'PY'
from pretalx.settings import *

EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
STORAGES["staticfiles"]["BACKEND"] = "django.contrib.staticfiles.storage.StaticFilesStorage"
PY
  configure "$top/seed" 80
  venv/bin/django-admin migrate > seed.log
  venv/bin/django-admin collectstatic --noinput >> seed.log
  (
    cd venv/lib/python3*/site-packages/pretalx/frontend/schedule-editor
    npm ci --silent --ignore-scripts --no-audit
    OUT_DIR=$top/static BASE_URL=/static/ npm run --silent build >> "$top/seed.log"
    rm -r node_modules
  )
  venv/bin/python >> seed.log <<'PY'
import datetime

import django

django.setup()

from django_scopes import scope, scopes_disabled
from pretalx.common.models.settings import GlobalSettings
from pretalx.event.models import Event
from pretalx.event.utils import create_organiser_with_team
from pretalx.person.models import SpeakerProfile, User

GlobalSettings().settings.update_check_enabled = False
GlobalSettings().settings.update_check_ack = True
noor = User.objects.create_user(email="noor@example.com", name="Noor Haddad", password="quiet-otter-4817")
day = datetime.date.today() + datetime.timedelta(days=120)
with scopes_disabled():
    organiser, team = create_organiser_with_team(name="Map Makers", slug="mapmakers", users=[noor])
    team.all_events = team.is_reviewer = team.can_change_submissions = team.can_change_event_settings = True
    team.save()
    event = Event.objects.create(
        organiser=organiser, name="Map Days", slug="mapdays", email="team@example.com", is_public=True,
        date_from=day, date_to=day + datetime.timedelta(days=1), locale="en", locale_array="en",
    )
with scope(event=event):
    tracks = [event.tracks.create(name=name, color=color) for name, color in (("Field work", "#2a7f62"), ("Design", "#a4508b"))]
    event.tags.create(tag="beginners", color="#3366aa")
    for name in ("Main hall", "Library"):
        event.rooms.create(name=name)
    talks = {"Edda": "Surveying by bicycle", "Milo": "Colours for sea charts", "Tariq": "Mapping a cave", "Wen": "Labels that fit"}
    for number, (name, title) in enumerate(talks.items()):
        speaker = User.objects.create_user(email=f"{name.lower()}@example.com", name=name)
        SpeakerProfile.objects.create(user=speaker, event=event, biography="Draws maps.")
        talk = event.submissions.create(
            title=title, abstract="What we tried, and what worked.", track=tracks[number % 2],
            submission_type=event.cfp.default_type,
        )
        talk.speakers.add(speaker)
        if number == 0:
            talk.accept(person=noor)
PY
}

do_serve() {
  rm -rf "live-$1"
  cp -r seed "live-$1"
  configure "$top/live-$1" "$1"
  exec venv/bin/waitress-serve --listen "127.0.0.1:$1" pretalx.wsgi:application
}

if [[ ${1:-} == install && $# == 2 ]]; then
  mkdir -p "$2"
elif ! [[ ${1:-} == serve && $# == 3 && $3 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 install DIR | $0 serve DIR PORT" >&2
  exit 2
fi
cd "$2"
top=$PWD
"do_$1" "${@:3}"
