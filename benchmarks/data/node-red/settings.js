// ABE clicks whatever it finds, so only the nodes that can reach nothing outside the editor are loaded.
const user = { username: 'librarian', permissions: '*' };
module.exports = {
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  nodesIncludes: [
    '05-junction.js', '20-inject.js', '21-debug.js', '24-complete.js', '25-catch.js', '25-status.js', '60-link.js',
    '90-comment.js', '98-unknown.js', '10-switch.js', '15-change.js', '16-range.js', '80-template.js', '89-delay.js',
    '89-trigger.js', '70-CSV.js', '70-JSON.js', '17-split.js', '18-sort.js', '19-batch.js',
  ],
  externalModules: { palette: { allowInstall: false, allowUpload: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] } },
  telemetry: { enabled: false, updateNotification: false },
  adminAuth: {
    type: 'credentials',
    users: async name => (name === user.username ? user : null),
    authenticate: async (name, password) => (name === user.username && password === 'open-the-shelves' ? user : null),
  },
};
