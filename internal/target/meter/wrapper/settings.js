// What the meter is told about a Worker that is no user's project. settings.go writes this module for one that is.

/**
 * @typedef {object} Mock
 * @property {string} [fetch]
 * @property {string} [binding]
 * @property {number} delayMs
 * @property {number} [status]
 * @property {string} [json] The text of a JSON value.
 * @property {string} [body]
 */

/**
 * @type {{
 *   logShare?: number, invocationLogs?: boolean, outboundBlocked?: boolean, attribute?: boolean, mocks?: Mock[],
 *   cpuLimitMs?: number
 * }}
 */
export const settings = {};
