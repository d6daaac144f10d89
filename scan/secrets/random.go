package secrets

import "strings"

// minRandom is the length of the shortest value that passes for a generated key.
const minRandom = 16

// rarity grades how seldom, in the identifiers of Go, Python and JavaScript
// libraries, the letter of a column follows the letter of a row. At 4 it does
// so as often as by chance, and each step is a factor of about 1.6.
var rarity = [26]string{
	"94339749598232949231588769", "18472999349187369449299939", "29691982593389179362499969", "27940869199568369448489969",
	"48336569999442856122966369", "29773399099388179354399969", "39690854299563499235399989", "17870999299859189473598969",
	"55335549999441159522959795", "39980999598898179908395999", "39770469399674689737495999", "28850989099399299953379959",
	"04980999299648229857499999", "29322429496785379921659999", "66339669696330549154365999", "19661895499399249152479959",
	"99989799999389997667099999", "29560859296656289433569949", "59391884296788349930498949", "29690893199689369244598939",
	"54562669499231729222999999", "09890899199989559999999999", "19782894199692179238999999", "69281898299979819690999859",
	"77576989799332809903996999", "18990999499999399989999965",
}

// The scores of scramble from which a value is more likely generated than not,
// and from which all but a few names in a thousand fall short.
const (
	likelyGenerated = 5
	surelyGenerated = 50
)

// scramble weighs the evidence that a generator and not a person wrote s. Each
// pair of neighbours adds about ten times the logarithm of how much likelier
// it is in random text than in a name.
func scramble(s string) (score int) {
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		afterCapital := i > 1 && isUpper(s[i-2])
		switch {
		case !isAlnum(a) || !isAlnum(b) || isDigit(a) && isDigit(b):
			continue
		case isDigit(a) || isDigit(b):
			score += 15
			continue
		case isLower(a) && isUpper(b):
			if score += 10; afterCapital {
				score += 18 // the end of a word of two letters
			}
			continue
		case isUpper(b) && !afterCapital:
			score += 22
		case isLower(b) && isUpper(a) && afterCapital:
			score += 6
		default:
			score -= 5
		}
		score += 5 * (int(rarity[a|0x20-'a'][b|0x20-'a']) - '4')
	}
	return score
}

// isMixed reports whether s changes case, is long enough to judge, and has at
// least this score from scramble.
func isMixed(s string, score int) bool {
	return len(s) >= 10 && count(s, isUpper) > 1 && count(s, isLower) > 1 &&
		count(s, func(b byte) bool { return b <= ' ' || b >= 0x7f || b == '\\' }) == 0 && scramble(s) >= score
}

func isPunctuation(b byte) bool { return b > ' ' && b < 0x7f && !isNameByte(b) }

// isRandom reports whether a value looks generated.
func isRandom(value string) bool {
	digits, upper, lower := count(value, isDigit), count(value, isUpper), count(value, isLower)
	if len(value) < minRandom || 2*(digits+upper+lower) < len(value) || upper+lower == 0 || count(value, func(b byte) bool { return b < ' ' || b >= 0x7f }) > 0 {
		return false
	}
	longest := 0
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("_-.: ", r) }) {
		longest = max(longest, len(piece))
	}
	usual, odd := pairs(value)
	if upper > 3 && lower > 3 && len(value) >= 24 && odd > usual && wordShare(value) < 0.4 {
		return true
	}
	if digits == 0 {
		return longest >= 16 && 2*odd >= usual && wordShare(value) < 0.6
	}
	return longest >= 10 && (wordShare(value) < 0.5 || 3*odd >= 2*usual && !isWords(value))
}

// isChosen reports whether a value looks like a password that a person or a
// password manager chose, and not like a name, a number or a version.
func isChosen(value string) bool {
	digits, letters := count(value, isDigit), count(value, isUpper)+count(value, isLower)
	symbols := count(strings.TrimRight(value, ":?.,"), func(b byte) bool { return strings.IndexByte("!@#$%^&*+?~", b) >= 0 })
	separators := count(value, func(b byte) bool { return strings.IndexByte("_-./:", b) >= 0 })
	switch {
	case len(value) < 7 || letters < 2 || strings.ContainsAny(value, " \t") || count(value, func(b byte) bool { return b < ' ' || b >= 0x7f }) > len(value)/4:
		return false
	case strings.Contains(value, "@") && endsIn(value, ".com", ".org", ".net", ".io"):
		return false
	case isMixed(value, likelyGenerated+20*separators), separators == 0 && len(value) >= 10 && scramble(value) >= surelyGenerated:
		return true
	case symbols > 0:
		return 3*(letters+digits) > len(value)
	case digits == 0:
		// Letters alone must change case too often to be words.
		usual, odd := pairs(value)
		return len(value) >= 10 && letters == len(value) && len(splitWords(value)) >= 3 && 2*odd >= usual && !isWords(value)
	}
	// Words and a number, joined, are a name if they speak of credentials.
	return separators == 0 || wordShare(value) < 0.6 || digits >= 2 && roleOf(value) == otherName
}
