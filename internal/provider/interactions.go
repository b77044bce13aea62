package provider

// interactions is Gemini's Interactions API.
var interactions = api{isResponse: marked("object", "interaction"), read: readInteraction}

func readInteraction(d *draft, body object) {
	for step := range body.objects("steps", "outputs") {
		switch step.text("type") {
		case "text": // one of the outputs, as the API first gave them
			d.startParagraph()
			d.text.add(step.raw("text"))
		case "model_output":
			d.startParagraph()
			d.readParts(step, "text")
		case "function_call":
			d.addCall(step.text("id"), step.text("name"), step.raw("arguments"))
		case "user_input", "function_result": // what came before belongs to an earlier turn
			d.text, d.calls = growing{}, nil
		}
	}
	d.finish = FinishOf(body.text("status"))
	d.readError(body)
}
