package lit

import (
	"errors"
	"regexp"
	"strings"
)

// posixToken matches a bracket expression, an escape sequence or one character.
var posixToken = regexp.MustCompile(`(?s)\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.`)

// compilePOSIX compiles a basic or extended regular expression with GNU's extensions.
// Back-references are an error.
func compilePOSIX(pattern string, isExtended bool) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, errors.New("an empty regular expression is not supported")
	}
	tokens := posixToken.FindAllString(pattern, -1)
	translated := make([]string, len(tokens))
	for i, token := range tokens {
		switch {
		case len(token) > 1 && token[0] == '[':
			// A backslash is an ordinary character in brackets, except in \n and \t.
			translated[i] = strings.NewReplacer(`\n`, `\n`, `\t`, `\t`, `\`, `\\`).Replace(token)
		case token == `\<` || token == `\>`:
			translated[i] = `\b`
		case isExtended:
			translated[i] = token
		default:
			translated[i] = translateBasicToken(tokens, i)
		}
	}
	compiled, err := regexp.Compile(strings.Join(translated, ""))
	if err == nil {
		compiled.Longest()
	}
	return compiled, err
}

// translateBasicToken returns tokens[index] of a basic regular expression in extended syntax.
func translateBasicToken(tokens []string, index int) string {
	token := tokens[index]
	isFirst := index == 0 || tokens[index-1] == `\(` || tokens[index-1] == `\|`
	isLast := index == len(tokens)-1 || tokens[index+1] == `\)` || tokens[index+1] == `\|`
	switch token {
	case `\(`, `\)`, `\{`, `\}`, `\|`, `\+`, `\?`:
		return token[1:]
	case "(", ")", "{", "}", "|", "+", "?":
		return `\` + token
	}
	followsAnchor := index == 1 && tokens[0] == "^"
	if token == "*" && (isFirst || followsAnchor) || token == "^" && !isFirst || token == "$" && !isLast {
		return `\` + token
	}
	return token
}
