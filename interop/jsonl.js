// JSON Lines, in and out.

/**
 * @param {unknown[]} values
 * @returns {string}
 */
export const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/**
 * @param {string} text
 * @returns {any[]}
 */
export const fromLines = (text) => text.split('\n').filter(Boolean).map((line) => JSON.parse(line));
