package provider

import "cmp"

func isOllama(body object) bool {
	isFlag := body.raw("done") == "true" || body.raw("done") == "false"
	isGenerate := body.has("model") && body.has("response")
	return isFlag && (body.object("message") != nil || isGenerate)
}

// readOllama reads a response of /api/chat or /api/generate.
func (r *Response) readOllama(body object) {
	message := body.object("message")
	r.Text = cmp.Or(message.text("content"), body.text("response"))
	r.addFunctionCalls(message)
	r.Finish = FinishOf(body.text("done_reason"))
	// Ollama gives no reason where the connection to the model was lost.
	if body.raw("done") == "false" || r.Reason == "" {
		r.Ending = Unfinished
	}
	r.readError(body)
}
