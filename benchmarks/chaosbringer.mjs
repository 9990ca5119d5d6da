// Runs chaosbringer for a time, and prints its actions and seconds. It is copied beside its node_modules.
import { chromium } from 'playwright';
import { ChaosCrawler } from 'chaosbringer';

const [baseUrl, seconds] = process.argv.slice(2);
// It has no setting for the browser's path, and none for time.
const launch = chromium.launch.bind(chromium);
chromium.launch = options => launch({ ...options, executablePath: process.env.CHROME });
const crawler = new ChaosCrawler({ baseUrl, seed: 42, maxPages: 100000 });
setTimeout(() => { crawler.options.maxPages = 0; }, seconds * 1000).unref();
const report = await crawler.start();
console.log(`\n${report.actions.length + report.pages.length}`);
