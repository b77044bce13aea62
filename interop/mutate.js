// Generates values near known ones, so that they fall on both sides of a shape's rules.

const strangers = [null, true, false, 0, 1, -1, 2.5, 1e21, '', 'a', 'NZ', '42', '😀é', [], [1], ['a', null], {}, { a: 1 }];

/** @typedef {<T>(choices: T[]) => T} Pick */

/**
 * @param {number} seed From 1 to 2^31 - 2.
 * @returns {Pick} A chooser that follows the Park-Miller sequence.
 */
function picker(seed) {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return (choices) => {
    state = (state * 48271) % modulus;
    return choices[Math.floor((state / modulus) * choices.length)];
  };
}

/**
 * @param {any} value
 * @param {Pick} pick
 * @returns {unknown[]} Values of the same type that differ a little.
 */
function neighbours(value, pick) {
  if (typeof value === 'number') return [value + 1, value - 1, value + 0.5, -value];
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'string') return [[...value].slice(1).join(''), `${value}a`, `${value}😀`, value.toUpperCase()];
  if (value === null) return strangers;
  if (Array.isArray(value)) return [value.slice(1), [...value, ...value], [...value, pick(strangers)]];
  const dropped = pick(Object.keys(value));
  return [{ ...value, extra: pick(strangers) }, Object.fromEntries(Object.entries(value).filter(([key]) => key !== dropped))];
}

/**
 * @param {any} value
 * @param {Pick} pick
 * @returns {unknown} A copy with one change, at any depth.
 */
function mutate(value, pick) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || pick([true, false, false, false])) return pick(pick([strangers, neighbours(value, pick), neighbours(value, pick)]));
  const key = pick(keys);
  return Object.assign(structuredClone(value), { [key]: mutate(value[key], pick) });
}

/**
 * @param {unknown[]} origins
 * @param {number} count
 * @param {number} seed
 * @returns {unknown[]} Values that are one or two changes away from an origin; the same for the same seed.
 */
export function mutants(origins, count, seed) {
  const pick = picker(seed);
  return Array.from({ length: count }, () => {
    const once = mutate(pick(origins), pick);
    return pick([once, once, mutate(once, pick)]);
  });
}
