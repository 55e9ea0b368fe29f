import { runAction } from '../lib/cli/action';
import { exit } from '../lib/cli/main';

void runAction(process.env).then(exit);
