#!/usr/bin/env bash
# SQLAdmin before (0.5.0) and after (0.6.0) it began to report a failed delete. There is no login.
#
#   sqladmin.sh install DIR
#   BUGS=1 sqladmin.sh serve DIR PORT    # BUGS=0 serves the fixed release
set -euo pipefail

BUGGY=0.5.0 FIXED=0.6.0

usage() {
  echo "usage: $0 install DIR | BUGS=1|0 $0 serve DIR PORT" >&2
  exit 2
}

install() {
  local pip=(venv/bin/pip install --quiet --disable-pip-version-check) release font
  python3 -m venv --clear venv
  "${pip[@]}" anyio==3.6.2 click==8.1.3 greenlet==3.0.3 h11==0.14.0 idna==3.4 itsdangerous==2.1.2 jinja2==3.1.2 \
    markupsafe==2.1.1 python-multipart==0.0.6 sniffio==1.3.0 sqlalchemy==1.4.44 starlette==0.21.0 uvicorn==0.19.0 \
    wtforms==3.0.1
  font=$(npm pack --silent @fontsource/inter@4.5.15)
  for release in $BUGGY $FIXED; do
    rm -rf "$release"
    "${pip[@]}" --no-deps --target "$release" "sqladmin==$release"
    # The theme imports its font from another site. Both releases get a local copy in its place.
    mkdir "$release/sqladmin/statics/inter"
    tar -xzf "$font" --strip-components=1 -C "$release/sqladmin/statics/inter"
    sed -i 's|@import url(https://[^)]*)|@import url(../inter/latin.css)|' "$release/sqladmin/statics/css/tabler.min.css"
  done
  rm "$font"
}

serve() {
  local port=$1 release=$2 data="data-$1"
  rm -rf "$data"
  mkdir "$data"
  cat > "$data/nursery.py" <<'PY'
from sqladmin import Admin, ModelView
from sqlalchemy import Column, Integer, String, create_engine
from sqlalchemy.orm import Session, declarative_base
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Route

Base = declarative_base()


class Plant(Base):
    __tablename__ = "plants"
    id = Column(Integer, primary_key=True)
    name = Column(String(80), nullable=False)
    stock = Column(Integer)


class PlantView(ModelView, model=Plant):
    column_list = [Plant.id, Plant.name, Plant.stock]
    column_searchable_list = [Plant.name]


NAMES = """Aster Basil Borage Chive Clover Dahlia Dill Fennel Fern Heather Holly Iris Ivy Juniper Laurel Lavender Lily
Lupin Mint Myrtle Orchid Pansy Peony Poppy Rose Sage Sorrel Thyme Tulip Violet""".split()

engine = create_engine("sqlite:///nursery.db", connect_args={"check_same_thread": False})
Base.metadata.create_all(engine)
with Session(engine) as db, db.begin():
    db.add_all(Plant(name=name, stock=3 * len(name)) for name in NAMES)

app = Starlette(routes=[Route("/", lambda request: RedirectResponse("/admin/"))])
Admin(app, engine, title="Nursery").add_view(PlantView)
PY
  cd "$data"
  PYTHONPATH="$home/$release" exec "$home/venv/bin/python" -m uvicorn nursery:app --host 127.0.0.1 --port "$port"
}

case "${1:-} $#" in
  "install 2")
    mkdir -p "$2"
    cd "$2"
    install
    ;;
  "serve 3")
    [[ $3 =~ ^[1-9][0-9]*$ ]] || usage
    cd "$2"
    home=$PWD
    case ${BUGS:-1} in
      1) serve "$3" $BUGGY ;;
      0) serve "$3" $FIXED ;;
      *) usage ;;
    esac
    ;;
  *) usage ;;
esac
