const { execFileSync } = require('node:child_process');
const { join } = require('node:path');

// Tests run the real bundles, so they must be current.
module.exports = () => {
  execFileSync(process.execPath, [join(__dirname, '../scripts/bundle.mjs')], { stdio: 'inherit' });
};
