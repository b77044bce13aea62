// Exports the sample shapes with the command line.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { agentcast } from './programs.js';
import { samples } from './shapes.js';

/**
 * Adds a test for each sample: that the dialect refuses it if it must, and otherwise the given check of the export.
 * @param {string} dialect
 * @param {(schema: any, sample: import('./shapes.js').Sample) => void} check
 */
export function testExports(dialect, check) {
  for (const [name, sample] of Object.entries(samples)) {
    const refusal = sample.refusedBy?.[dialect];
    test(`${dialect} ${refusal ? 'refuses' : 'exports'} ${name}`, () => {
      const { status, stdout, stderr } = agentcast(['compile', '--shape', JSON.stringify(sample.shape), '--dialect', dialect]);
      assert.equal(status, refusal ? 2 : 0, stderr);
      if (refusal) {
        assert.match(stderr, refusal);
        assert.equal(stdout, '');
      } else {
        check(JSON.parse(stdout), sample);
      }
    });
  }
}
