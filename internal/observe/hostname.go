package observe

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// pieceSize is how many bytes of a canary give it away in a host name. A label holds 63 characters, so a secret travels in pieces.
const pieceSize = 15

var separators = strings.NewReplacer(".", "", "-", "", "_", "", "+", "", "/", "")

// InHostName reports whether a name holds a piece of the canary, across its labels: as it is, or in hex, base32 or base64.
func (c Canary) InHostName(name string) bool {
	name = separators.Replace(name)
	size := min(pieceSize, len(c.Value))
	if len(name) < size {
		return false
	}
	lower := strings.ToLower(name)
	// One of these pieces starts where an encoding's group of bytes does, whatever comes before the canary.
	for from := 0; from+size <= len(c.Value); from++ {
		piece := []byte(c.Value[from : from+size])
		for _, form := range []string{string(piece), hex.EncodeToString(piece), base32.StdEncoding.EncodeToString(piece), base64.StdEncoding.EncodeToString(piece)} {
			if form = strings.ToLower(separators.Replace(strings.TrimRight(form, "="))); len(form) >= size && strings.Contains(lower, form) {
				return true
			}
		}
	}
	return len(c.In("", []byte(name))) > 0
}
