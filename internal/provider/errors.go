package provider

import (
	"cmp"
	"slices"
	"strings"
)

// bareError is an error in the place of a response, from any provider.
var bareError = api{isResponse: isBareError, read: (*draft).readFailure}

// errorKeys are all that such a body may have. Any other key shows data that only has a field such as "error".
var errorKeys = []string{
	"error", "Error", "errors", "message", "Message", "messages", "detail", "title", "instance", "success",
	"object", "type", "__type", "error_type", "code", "param", "status", "statusCode", "status_code",
	"id", "request_id", "user_id", "timestamp", "signin_url", "ResponseMetadata",
}

func isBareError(body object) bool {
	if body.text("type") == "error" || body.text("object") == "error" {
		return true
	}
	for member := range body.elements() {
		if member[0].raw != "null" && member[0].raw != "{}" && !slices.Contains(errorKeys, member[0].key) {
			return false
		}
	}
	return hasComplaint(body) && body.raw("success") != "true"
}

func hasComplaint(body object) bool {
	return body.isFilled("error", "Error", "errors") || body.text("message", "Message") != "" || body.isFilled("detail")
}

// errorIn returns what holds the error of an event, or nil. A stream has no data of the caller's, so any other keys may stand beside it.
func errorIn(event object, isKnown bool) object {
	for member := range event.elements() {
		isGroqs := member[0].key == "x_groq" && member.isFilled("error")
		isBedrocks := strings.HasSuffix(member[0].key, "Exception") && member.has("message")
		if isGroqs || isBedrocks {
			return member
		}
	}
	isNamed := event.text("type") == "response.error"
	if isNamed || event.isFilled("error") || !isKnown && hasComplaint(event) {
		return event
	}
	return nil
}

// readError notes the error of a response, a choice or a batch line, if it has one.
func (d *draft) readError(holder object) {
	if holder.isFilled("error") {
		d.readFailure(holder)
	}
}

// readFailure reads what is known to be an error, or to hold one.
func (d *draft) readFailure(holder object) {
	failure := holder
	if listed := holder.first("errors"); listed != nil {
		failure = listed
	}
	// Anthropic's batches wrap a whole error response.
	for failure.object("error", "Error") != nil && (failure[0] == holder[0] || !failure.has("message")) {
		failure = failure.object("error", "Error")
	}
	finish := Finish{
		Ending:  Failed,
		Reason:  cmp.Or(failure.text("status", "code", "Code"), failure.text("type", "__type", "error_type"), failure.label("code")),
		Message: cmp.Or(failure.text("error"), failure.text("message", "Message", "detail"), failure.raw("detail", "message", "errors")),
	}
	if FinishOf(failure.text("code")).Ending == Refused { // Azure's content filter
		finish.Ending = Refused
	}
	d.rule(finish)
}
