// Bundles abe/page into the one file that ABE loads. With --check, it only tells whether that file is up to date.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BUNDLE = 'abe/page/bundle.js';

function licenceOf(name) {
  const folder = join(ROOT, 'node_modules', name);
  const file = readdirSync(folder).find(each => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} has no licence file to put into the bundle.`);
  const lines = [`Includes ${name}:`, '', ...readFileSync(join(folder, file), 'utf8').trim().split(/\r?\n/)];
  return lines.map(line => `${`// ${line}`.trimEnd()}\n`).join('');
}

const { outputFiles, metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: ['abe/page/index.ts'],
  bundle: true,
  format: 'iife',
  metafile: true,
  write: false,
  // Keeps the bundle's comments free of this checkout's place when node_modules is a link.
  preserveSymlinks: true,
  // No "use strict": a write to something that the page has frozen must not throw into the page's own code.
  tsconfigRaw: {},
});
const packages = new Set(Object.keys(metafile.inputs).flatMap(path => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
const text = ['// Made by `make page` from the TypeScript beside it. Do not edit.\n', ...[...packages].sort().map(licenceOf), outputFiles[0].text].join('');

if (!process.argv.includes('--check')) {
  writeFileSync(join(ROOT, BUNDLE), text);
} else if (readFileSync(join(ROOT, BUNDLE), 'utf8') !== text) {
  console.error(`${BUNDLE} is out of date. Run \`make page\`, and commit it.`);
  process.exitCode = 1;
}
