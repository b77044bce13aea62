// Package retry writes the feedback that makes a model fix its reply, and runs
// the loop that asks until a reply casts.
package retry

import "cmp"

// Feedback returns the message that asks a model to fix a problem. It ends with the shape, unless that is empty.
func Feedback(problem, shape string) string {
	problem = cmp.Or(problem, "value did not match the expected shape")
	text := "Your previous response did not match the required shape. Error: " + problem +
		"\n\nTry again. Respond with ONLY valid JSON that fixes the error above."
	saysNothing := shape == "" || shape == "{}" || shape == "[]"
	if saysNothing {
		return text
	}
	return text + "\n\nExpected shape: " + shape
}
