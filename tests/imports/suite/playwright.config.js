// Records the sample traces. Run `npx playwright test` here with the version in question, and keep each trace.zip.
module.exports = {
  workers: 1,
  webServer: { command: 'python3 -m http.server 9420 --bind 127.0.0.1', port: 9420 },
  use: {
    baseURL: 'http://127.0.0.1:9420',
    trace: { mode: 'on', screenshots: false, sources: false },
    launchOptions: { executablePath: process.env.ABE_BROWSER },
    storageState: {
      cookies: [{ name: 'session', value: 'c00kie-of-the-sample-42', domain: '127.0.0.1', path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'Lax' }],
      origins: [{ origin: 'http://127.0.0.1:9420', localStorage: [{ name: 'token', value: 't0ken-of-the-sample-42' }] }],
    },
  },
};
