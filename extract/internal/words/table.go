package words

import "strings"

// The lists. docs/casting.md gives examples of each.
const (
	// Retraction is the writer's own word that what came before is wrong.
	Retraction List = 1 << iota
	// Lead may come before a retraction, and leaves it the writer's own.
	Lead
	// Doubt questions what came before, without saying that it is wrong.
	Doubt
	// Omission says that what came before is incomplete, so what follows may be only the rest.
	Omission
	// Fault speaks of a mistake, which may be anybody's.
	Fault
	// Apology, and a turn such as "Actually", often come before a correction.
	Apology
	Turn
	// Confirmation stands by what came before.
	Confirmation
	// Corrected announces a correction by itself. Final does so only with an AnswerNoun.
	Corrected
	Final
	AnswerNoun
	// Draft introduces an answer that a mere "Final:" replaces.
	Draft
	// Filler adds no meaning to such an announcement.
	Filler
	// Condition presents what follows as one possibility, and Addition as one more thing.
	Condition
	Addition
	// NewTask starts on another question.
	NewTask
	// Verdict states the answer in words, which may disagree with the JSON.
	Verdict
	// Sample presents a value as a pattern, or as an answer that is not given.
	Sample
	// Rejection presents a value as one that is not the answer.
	Rejection
	// Reference comes before a citation or a range, and Statement before a result.
	Reference
	Statement

	// LeftOut says that data is missing, unless NothingLeftOut is said too.
	LeftOut
	NothingLeftOut
	// Unfinished says that a reply stopped early.
	Unfinished
	// RestOfList is a list item that stands for the others.
	RestOfList
	// FillIn, in brackets, asks for a value, unless it is a Caption.
	FillIn
	Caption
	// Conjunction may stand between two strings, in the place of a comma.
	Conjunction
	// TypeName names a type in a shape, in TypeScript or in Python.
	TypeName

	// OtherThing is a key that wraps something other than the answer.
	OtherThing
	// PlainKey adds no meaning to a lone number or text, as "min" or "approx" would.
	PlainKey
	// NoItem says that a list is empty.
	NoItem

	// All is the set of all the lists.
	All List = 1<<iota - 1
)

// anyWord in a phrase matches one word.
const anyWord = "x"

// retractions take an answer back in the writer's own voice. After other words, as in "Bob got it wrong", they only cast doubt.
const retractions = "scratch that|strike that|my mistake|my bad$|i take that back|" +
	"i made a mistake|i made an error|i was wrong|i misread|i miscounted|i miscalculated|i meant$|got that wrong|got it wrong|" +
	"that's wrong|that is wrong|that was wrong|that's incorrect|that is incorrect|that was incorrect|that's not right|that is not right|that's not correct|" +
	"ignore that|ignore the above|ignore my|ignore the previous|" +
	"disregard that|disregard the above|disregard the x above|disregard my|disregard the previous|disregard the first|" +
	"let me fix|let me correct|let me redo|let's correct|搞错了|弄错了|算错了|写错了"

// ownVoice marks a phrase that must start its clause, or follow only the words of [Lead].
const ownVoice = "~"

// inOwnVoice marks each of the phrases so. It ends with a separator.
func inOwnVoice(phrases string) string {
	return ownVoice + strings.ReplaceAll(phrases, "|", "|"+ownVoice) + "|"
}

// table gives each list's phrases. Case and punctuation do not count, and 0 is any number.
// As in a pattern, ^ and $ tie a phrase to the start and the end of the text; in prose, of a clause.
func table() map[List]string {
	return map[List]string{
		Retraction: "^correction$|^edit$|^actually no$|^hmm no$|^oops$|^whoops$|^oops i|^whoops i|^oops that|^oops that's|" + inOwnVoice(retractions) +
			"^corrección$|me equivoqué|me he equivocado|leí mal|je me suis trompé|je me suis trompée|^korrektur$|mein fehler|mich geirrt|mich verrechnet|" +
			"^correzione$|ho sbagliato|^correção$|me enganei|errei|cometi um erro|^correctie$|^poprawka$|^düzeltme$|" +
			"^исправление$|я ошибся|я ошиблась|أخطأت|^更正$|我错了|^訂正$|間違えました|間違えていました|間違いでした|誤りでした|잘못 계산|잘못 봤|실수했",
		Lead: "i|but|and|so|oh|no|wait|actually|sorry|please|sorry for|apologize for|that|that was|" +
			"i think|i see|i realize|i realise|i realized|i just realized|it seems|it appears|looks like|it looks like|我|刚才|上面|之前",
		Doubt: retractions + "|^wait$|^no wait$|^oh wait$|^but wait$|^hmm wait$|^hold on$|^hang on$|^oops|^whoops|disregard|ignore the first|on second thought|on second thoughts|on reflection|" +
			"^espera$|^un momento$|^attendez$|^attends$|^moment$|^warte$|^aspetta$|^wacht$|^стоп$|^подождите$",
		Omission: "i forgot|i missed|missed one",
		Fault:    "error|mistake|wrong|incorrect|typo|left out|should be|should have|swapped|mixed up|erreur|fehler|falsch|errore|erro|ошибка|错|誤|잘못",
		Apology: "sorry|apologies|i apologize|i apologise|perdón|disculpa|lo siento|pardon|désolé|désolée|entschuldigung|scusa|scusate|desculpe|przepraszam|" +
			"извините|простите|عذرا|عذراً|عذرًا|抱歉|对不起|すみません|失礼しました|죄송",
		Turn:         "^actually$",
		Confirmation: "^yes$|checks out|that's correct|that is correct|that's right|that is right|it's correct|looks good|looks right|looks correct|stands$|no change|no changes",
		Corrected: "corrected|correction|revised|amended|corregido|corregida|corrección|corrijo|corrigé|corrigée|je corrige|" +
			"korrigiert|korrigierte|korrigiertes|korrektur|richtig ist|correggo|correzione|corrigido|corrigida|corrigindo|gecorrigeerd|gecorrigeerde|" +
			"poprawiona|poprawione|düzeltilmiş|исправлено|исправленный|исправленная|исправляю|تصحيح|التصحيح|सुधार|संशोधित|" +
			"更正|修正|纠正|正确的是|訂正|正しくは|수정|정정",
		Final: "final|correct|fixed|updated|correcta|bonne|correcte|finale|richtige|endgültige|corretta|correta|окончательный|правильный|正确|最终|最終|최종",
		AnswerNoun: "answer|version|json|output|response|result|solution|reasoning|call|one|" +
			"respuesta|versión|réponse|antwort|fassung|risposta|versione|resposta|versão|versie|wersja|ответ|вариант|версия|答案|版本|回答|답",
		Draft: "draft|attempt|first try|first pass|preliminary|tentative",
		Filler: "here|here's|it|is|are|the|a|my|of my previous answer|of|in|with|and|should|be|use this|instead|read|so|thus|therefore|hence|however|i will provide|" +
			"full|complete|formatted|correctly|accurate|aquí|está|la|el|es|voici|le|hier|ist|die|das|ecco|aqui|o|вот|" +
			"如下|后|的|是|します|版|次のとおりです|합니다",
		Condition: "if|or|either|otherwise|alternatively|alternative|option|variant|depending|unless|example|e g|whereas|" +
			"si|alternativa|alternativamente|opción|ejemplo|ou|sinon|exemple|falls|wenn|oder|alternativ|beispiel|oppure|esempio|exemplo|caso|если|или|например|" +
			"如果|或者|例如|または|もし|場合|例えば|또는|만약",
		Addition: "also|another|one more|a second|an additional|the second|the other|the next|could|might|" +
			"would be wrong|would be incorrect|would be invalid|would fail|avoid|do not send|don't send",
		NewTask: "^question$|^task$|^problem$|^question 0|^task 0|^problem 0|^part 0|^q 0|next question|next task|next problem|second question|second part",
		Verdict: "correct answer|final answer",
		Sample: "for example|for instance|example format|format example|example output|example response|^example$|^template$|e g|expected format|format is|this format|such as|" +
			"would look like|would have been|if there were|i'll return|i will return|i will reply|i'll reply|i will respond|i'll respond",
		Rejection: "^wrong$|^incorrect$|^not$|is not$|isn't$|instead of$|rather than$|" +
			pairs("^wrong|^incorrect|^invalid|^bad", "example$|answer$|output$|json$") +
			pairs("not|cannot|can't|don't|won't|never", "return$|send$|use$|output$") + "^counterexample$",
		Reference: "see$|in$|according to$|by$|per$|from$|sources$|refs$|cf$|et al$|range$|interval$|between$|scale$",
		Statement: "is$|are$|be$|gives$|returns$|get$|yields$|leaves$",

		LeftOut: pairs("more|remaining|other|additional|further|rest of the", "row|rows|item|items|entry|entries|record|records|element|elements|"+
			"field|fields|object|objects|result|results|line|lines|values|keys|properties|data|list|here|omitted|follow") +
			"0 more$|0 more x$|0 others$|remaining 0|other 0|^more x$|" + pairs("continue for|continues for|repeat for|same for", "all|each|every|the") +
			"and so on|and so forth|for brevity|same pattern|same format|same structure|rest is|rest are|rest omitted|rest follow|rest follows|rest go here|rest goes here|" +
			"output truncated|output x truncated|list truncated|list x truncated|response truncated|to be continued|" +
			"^etc$|^usw$|^truncated$|^omitted$|^continued$|^continue$|^continues$|^snip$|und so weiter|weitere einträge|weitere zeilen|省略|以此类推|依此类推|其余|и т д",
		NothingLeftOut: "no more|no other|no additional|no further|are optional|is optional|are allowed|not allowed|are ignored",
		Unfinished:     "remaining 0|0 more|the rest|ran out|run out|out of space|out of room|out of tokens|omitted|truncated|cut off|for brevity|continued|continue|省略",
		RestOfList: "^etc$|^0 more$|^and 0 more$|^0 more rows$|^0 more items$|^0 more entries$|^0 more records$|^0 more elements$|^0 more results$|^0 more lines$|" +
			"^and 0 more rows$|^and 0 more items$|^and 0 more entries$|^and 0 more records$|^and 0 more results$",
		FillIn:      "^insert x|^your x$|^your x x$|^enter your|^enter the|^fill in|here$",
		Caption:     "^click|^tap|^press|^start|^sign|^see|^read|^download|^subscribe|^you are|^cut|^fold|^open",
		Conjunction: "^and$|^or$|^und$|^oder$|^et$|^ou$|^и$|^или$|^和$|^与$|^與$|^及$|^以及$|^或$|^或者$|^と$|^や$|^または$|^와$|^과$|^및$",
		TypeName: "^string$|^number$|^integer$|^boolean$|^array$|^object$|^any$|^str$|^int$|^float$|^bool$|^list$|^dict$|^map$|" +
			"^email$|^date$|^time$|^date-time$|^datetime$|^uri$|^url$|^uuid$",

		OtherThing: "^err$|error|errors|exception|exceptions|failure|failures|refusal|warning|warnings|missing|exclude|excluded|excludes|^except$|^skip$|^ignore$|^without$|^not$|example|template|templates|schema|schemas",
		PlainKey:   "^value$|^result$|^answer$|^output$|^response$|^data$",
		NoItem:     "^no|^not|^none|^nothing|^null$|^nil$|^n/a$|^na$|^unknown$|^empty$",
	}
}

// pairs returns a phrase for each lead with each noun, also with one word between the two. It ends with a separator.
func pairs(leads, nouns string) string {
	var phrases strings.Builder
	for lead := range strings.SplitSeq(leads, "|") {
		for noun := range strings.SplitSeq(nouns, "|") {
			phrases.WriteString(lead + " " + noun + "|" + lead + " " + anyWord + " " + noun + "|")
		}
	}
	return phrases.String()
}
