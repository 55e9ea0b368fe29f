import type { Command } from 'commander';
import type { Cli } from '../cli';
import { registerDeploy } from './deploy';
import { registerDestroy } from './destroy';
import { registerExecute } from './execute';

export function registerDeployCommands(program: Command, cli: Cli): void {
  registerExecute(program, cli);
  registerDeploy(program, cli);
  registerDestroy(program, cli);
}
