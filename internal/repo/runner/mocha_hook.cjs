// Loaded by `inquest gate --rerun`: drops tests by their full titles, once every file is loaded.
const { keep, titles } = require(process.env.RERUN_SELECTION);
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
