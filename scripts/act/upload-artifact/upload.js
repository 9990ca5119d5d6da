const fs = require('node:fs');
const {DefaultArtifactClient} = require('/opt/client/node_modules/@actions/artifact');

const {INPUT_NAME: name, INPUT_PATH: folder, GITHUB_OUTPUT: outputs} = process.env;
const files = fs.readdirSync(folder, {recursive: true}).map(file => `${folder}/${file}`);
new DefaultArtifactClient()
  .uploadArtifact(name, files.filter(file => fs.statSync(file).isFile()), folder)
  .then(({id}) => fs.appendFileSync(outputs, `artifact-url=https://github.test/artifacts/${id}\n`));
