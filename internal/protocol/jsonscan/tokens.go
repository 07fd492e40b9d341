package jsonscan

// plain marks the bytes that stand for themselves in a string.
var plain = func() (table [256]bool) {
	for b := ' '; b < 256; b++ {
		table[b] = b != '"' && b != '\\'
	}
	return table
}()

// peek gives 0 past the end, which no token accepts.
func peek(doc []byte, at int) byte {
	if uint(at) < uint(len(doc)) {
		return doc[at]
	}
	return 0
}

func skipSpace(doc []byte, at int) int {
	for ; uint(at) < uint(len(doc)); at++ {
		if b := doc[at]; b > ' ' || (b != ' ' && b != '\n' && b != '\t' && b != '\r') {
			break
		}
	}
	return at
}

// skipKey skips a member's key and its colon.
func skipKey(doc []byte, at int) int {
	if at = skipSpace(doc, at); peek(doc, at) != '"' {
		return malformed
	}
	if at = skipString(doc, at); at < 0 {
		return at
	}
	if at = skipSpace(doc, at); peek(doc, at) != ':' {
		return malformed
	}
	return at + 1
}

func skipPlain(doc []byte, at int) int {
	for uint(at) < uint(len(doc)) && plain[doc[at]] {
		at++
	}
	return at
}

// skipString starts at the opening quote.
func skipString(doc []byte, at int) int {
	for at++; at >= 0; at = skipEscape(doc, at) {
		if at = skipPlain(doc, at); peek(doc, at) == '"' {
			return at + 1
		}
	}
	return malformed
}

func skipEscape(doc []byte, at int) int {
	if peek(doc, at) != '\\' {
		return malformed
	}
	switch peek(doc, at+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 2
	case 'u':
		for digit := at + 2; digit < at+6; digit++ {
			if b := peek(doc, digit); b-'0' > 9 && (b|0x20)-'a' > 5 {
				return malformed
			}
		}
		return at + 6
	}
	return malformed
}

func skipLiteral(doc []byte, at int) int {
	for _, word := range [...]string{"true", "false", "null"} {
		if end := at + len(word); end <= len(doc) && string(doc[at:end]) == word {
			return end
		}
	}
	return malformed
}

func skipNumber(doc []byte, at int) int {
	if peek(doc, at) == '-' {
		at++
	}
	at = skipWhole(doc, at)
	if peek(doc, at) == '.' {
		at = skipDigits(doc, at+1)
	}
	if peek(doc, at)|0x20 == 'e' {
		at++
		if sign := peek(doc, at); sign == '+' || sign == '-' {
			at++
		}
		at = skipDigits(doc, at)
	}
	return at
}

// skipWhole skips 0, or digits that start with another.
func skipWhole(doc []byte, at int) int {
	if peek(doc, at) == '0' {
		return at + 1
	}
	return skipDigits(doc, at)
}

// skipDigits skips one digit or more.
func skipDigits(doc []byte, at int) int {
	end := at
	for uint(end) < uint(len(doc)) && doc[end]-'0' <= 9 {
		end++
	}
	if end == at {
		return malformed
	}
	return end
}
