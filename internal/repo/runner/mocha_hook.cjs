// Loaded by `inquest gate --rerun`: drops tests by their full titles, once every file is loaded.
const fs = require('fs');

const path = process.env.RERUN_SELECTION;
const { keep, titles } = fs.existsSync(path) ? require(path) : { keep: false, titles: [] };
if (!keep) fs.rmSync(path, { force: true }); // a wrapper's later steps run whole
const listed = new Set(titles);

function prune(suite) {
  suite.tests = suite.tests.filter((test) => listed.has(test.fullTitle().trim()) === keep);
  suite.suites.forEach(prune);
}

exports.mochaHooks = {
  beforeAll() {
    prune(this.test.parent);
  },
};
