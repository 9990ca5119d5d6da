#!/usr/bin/env bash
# WordPress (GPL), on PHP's own web server and MariaDB. PHP renders its admin, with jQuery; the block editor is React.
# Debian 12's packages are unpacked into DIR, and nothing is installed on the system. Debian keeps only the latest
# security update of a release, so the pin is to the release.
set -euo pipefail

PACKAGES=(
  'wordpress=6.1.*' 'wordpress-theme-twentytwentyone=6.1.*' libjs-cropper libjs-underscore php-getid3
  php8.2-{cli,common,gd,mbstring,mysql,opcache,xml} 'mariadb-server-core=1:10.11.*'
  libaio1 libargon2-1 libgd3 libnuma1 libonig5 libsodium23 liburing2
)

# Starts the database of the site in $1, on a socket file alone, and sets `php` to the command that runs PHP.
prepare() {
  local extension
  LD_LIBRARY_PATH=$(echo "$top"/debian/usr/lib/*-linux-gnu)
  export LD_LIBRARY_PATH
  php=("$top/debian/usr/bin/php8.2" -n -d "extension_dir=$top/debian/usr/lib/php/20220829" -d zend_extension=opcache
    -d opcache.enable_cli=1 -d display_errors=0 -d log_errors=1 -d memory_limit=256M -d sendmail_path=/bin/true)
  for extension in mysqlnd mysqli ctype dom exif fileinfo gd iconv mbstring simplexml tokenizer xml; do
    php+=(-d "extension=$extension")
  done
  debian/usr/sbin/mariadbd --no-defaults --user="$(id -un)" --basedir="$top/debian/usr" --datadir="$1/db" \
    --lc-messages-dir="$top/debian/usr/share/mysql" --socket="$1/db.sock" --skip-networking --skip-grant-tables \
    --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 --innodb-use-native-aio=0 2> "$1/db.log" &
  database=$!
  trap 'kill $database ${web:+$(pgrep -P "$web") $web} 2> /dev/null || true; wait' EXIT
  for _ in {1..300}; do
    grep -qs 'ready for connections' "$1/db.log" && return
    sleep 0.1
  done
  cat "$1/db.log" >&2
  exit 1
}

do_install() {
  local each
  rm -rf debs debian seed
  mkdir -p debs seed/db/site
  (cd debs && apt-get download -qq "${PACKAGES[@]}")
  for each in debs/*.deb; do dpkg -x "$each" debian; done
  rm -r debs debian/usr/share/wordpress/{.htaccess,wp-includes/certificates/ca-bundle.crt}
  cp -rL debian/usr/share/wordpress seed/www
  cat > seed/www/wp-config.php <<'PHP'
<?php
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/db.sock');
define('DB_NAME', 'site');
define('DB_USER', 'site');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('DISALLOW_FILE_MODS', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
PHP
  prepare "$top/seed"
  "${php[@]}" <<'PHP'
<?php
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
function wp_new_blog_notification() {}
require 'seed/www/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Offline'));
wp_install('Allotment Diary', 'noor', 'noor@example.com', false, '', 'quiet-otter-4817');
wp_set_current_user(1);
update_option('show_avatars', 0);
update_option('admin_email_lifespan', 4102444800);
update_option('permalink_structure', '/%postname%/');
delete_option('rewrite_rules');
wp_insert_user(['user_login' => 'milo', 'user_email' => 'milo@example.com', 'user_pass' => wp_generate_password(), 'role' => 'author']);
$category = wp_create_category('Vegetables');
foreach (['Sowing broad beans' => 'publish', 'Slugs in the lettuce' => 'publish', 'Plans for the shed' => 'draft'] as $title => $status) {
    $posts[] = wp_insert_post(['post_title' => $title, 'post_status' => $status, 'post_category' => [$category], 'tags_input' => ['spring'],
        'post_content' => '<!-- wp:paragraph --><p>A few notes from this week.</p><!-- /wp:paragraph -->']);
}
foreach (['Edda' => 1, 'Tariq' => 0] as $name => $approved) {
    wp_insert_comment(['comment_post_ID' => $posts[0], 'comment_author' => $name, 'comment_approved' => $approved,
        'comment_author_email' => strtolower($name) . '@example.com', 'comment_content' => 'Mine came up in two weeks.']);
}
PHP
}

do_serve() {
  rm -rf "live-$1"
  cp -r seed "live-$1"
  rm "live-$1/db.log"
  prepare "$top/live-$1"
  PHP_CLI_SERVER_WORKERS=4 "${php[@]}" -q -S "127.0.0.1:$1" -t "live-$1/www" &
  web=$!
  wait "$web"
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
