// Package limit holds the limits that several packages share, and the budget
// that bounds the work of one call. docs/limits.md gives the reasons.
package limit

import "errors"

// Err is wrapped by every error that reports a limit, not a fault in the input.
var Err = errors.New("limit exceeded")
