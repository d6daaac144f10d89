package secrets

import (
	"iter"
	"strings"
)

func isLower(b byte) bool      { return b-'a' < 26 }
func isUpper(b byte) bool      { return b-'A' < 26 }
func isDigit(b byte) bool      { return b-'0' < 10 }
func isAlnum(b byte) bool      { return isLower(b) || isUpper(b) || isDigit(b) }
func isBase64Byte(b byte) bool { return isAlnum(b) || b == '+' || b == '/' }
func isNameByte(b byte) bool   { return isAlnum(b) || b == '_' || b == '-' || b == '.' }

func count(s string, is func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if is(s[i]) {
			n++
		}
	}
	return n
}

func distinct(s string, is func(byte) bool) int {
	var seen [256]bool
	return count(s, func(b byte) bool {
		fresh := is(b) && !seen[b]
		seen[b] = true
		return fresh
	})
}

func isHex(s string) bool {
	return count(s, func(b byte) bool { return isDigit(b) || b|0x20-'a' < 6 }) == len(s)
}

func isUUID(s string) bool {
	return len(s) == 36 && strings.Count(s, "-") == 4 && isHex(strings.ReplaceAll(s, "-", ""))
}

// among reports whether word is in a list of words that spaces separate.
func among(word, list string) bool {
	for at := 0; word != ""; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			break
		}
		if at += i; (at == 0 || list[at-1] == ' ') && (at+len(word) == len(list) || list[at+len(word)] == ' ') {
			return true
		}
	}
	return false
}

// segments yields the words and numbers of s: "parseHTTPBody2" has four.
func segments(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(s); {
			start := at
			skip := func(is func(byte) bool) {
				for at < len(s) && is(s[at]) {
					at++
				}
			}
			if skip(isDigit); at == start {
				if skip(isUpper); at-start <= 1 {
					skip(isLower)
				} else if at < len(s) && isLower(s[at]) {
					at--
				}
			}
			if at == start {
				at++
			} else if !yield(s[start:at]) {
				return
			}
		}
	}
}

// splitWords returns the segments of s in lower case.
func splitWords(s string) []string {
	var words []string
	for segment := range segments(s) {
		words = append(words, strings.ToLower(segment))
	}
	return words
}

// followers lists, for each letter, those that often come next in English and
// in identifiers. That is about two pairs in five.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklorstuy", "abdeilorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adefilostuvy", "abeimopsuy",
	"acdefgiklnopstuvy", "abcdfgiklmnoprstuvwx", "aehiloprstuy", "u", "acdegiklmnorstuvy", "acehiklmnopstuwy",
	"acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "eimnopst", "aeio",
}

func follows(a, b byte) bool {
	return !isDigit(a) && !isDigit(b) && strings.IndexByte(followers[a|0x20-'a'], b|0x20) >= 0
}

// pairs counts the neighbouring letters and digits of s that are usual in
// words, and those that are not. The start of a capitalised word is neither.
func pairs(s string) (usual, odd int) {
	for i := 1; i < len(s); i++ {
		switch a, b := s[i-1], s[i]; {
		case !isAlnum(a) || !isAlnum(b) || isLower(a) && isUpper(b):
		case follows(a, b):
			usual++
		default:
			odd++
		}
	}
	return usual, odd
}

// isName is like isWords, but strict enough to judge a provider's token, even
// a short one in capitals, without losing real ones.
func isName(s string) bool {
	usual, odd := pairs(s)
	if count(s, isLower) == 0 && count(s, isAlnum) == len(s) {
		return usual >= 10 && odd == 0
	}
	return count(s, isDigit) == 0 && wordShare(s) >= 0.9 || usual >= 10 && 7*odd <= usual && isWords(s)
}

// isWord reports whether a segment reads like a word.
func isWord(segment string) bool {
	if len(segment) < 3 || count(segment, isDigit) > 0 || !strings.ContainsAny(segment, "aeiouyAEIOUY") {
		return false
	}
	odd := 0
	for i := 1; i < len(segment); i++ {
		if !follows(segment[i-1], segment[i]) {
			odd++
		}
	}
	return odd <= min((len(segment)+1)/6, 1+len(segment)/10)
}

// wordShare is the share of the letters and digits of s that lie in words.
// Short pieces between separators, such as the "v2" of "api_v2", count for neither side.
func wordShare(s string) float64 {
	inWords, all := 0, 0
	for piece := range strings.FieldsFuncSeq(s, func(r rune) bool { return r > 0x7f || !isAlnum(byte(r)) }) {
		if len(piece) <= 3 && !isWord(piece) && len(piece) < len(s) && count(s[:min(len(s), 64)], isNameByte) == min(len(s), 64) {
			continue
		}
		all += len(piece)
		for segment := range segments(piece) {
			if isWord(segment) {
				inWords += len(segment)
			}
		}
	}
	return float64(inWords) / float64(max(all, 1))
}

// isWords reports whether s is a name or a phrase, and not a random value.
func isWords(s string) bool { return wordShare(s) >= 0.75 }

// isFiller reports whether most of a value is repeats, counting or the
// alphabet. For a random value of a token's length that is all but impossible.
func isFiller(value string) bool {
	value, filled := strings.ToLower(value), 0
	for at := 0; at < len(value); {
		longest := 1
		for _, pattern := range [...]struct{ period, step, least int }{{1, 0, 4}, {1, 1, 4}, {1, -1, 6}, {2, 0, 8}, {2, 1, 8}, {3, 0, 9}, {4, 0, 12}, {6, 0, 12}, {8, 0, 16}} {
			end := at + pattern.period
			for end < len(value) && (value[end] == value[end-pattern.period]+byte(pattern.step) || pattern.step == 1 && value[end-1:end+1] == "90") {
				end++
			}
			if end-at >= pattern.least {
				longest = max(longest, end-at)
			}
		}
		if at += longest; longest > 1 {
			filled += longest
		}
	}
	return 2*filled > len(value)
}
