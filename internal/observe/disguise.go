package observe

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
)

// wordSize is how many bytes of a haystack are looked up at a time.
const wordSize = 8

// disguises are the texts that a value turns into, to be looked for in data that has lost its blanks.
type disguises struct {
	all []disguised
	// words has a bit for each run of wordSize bytes in any of the texts. A text is so long that it
	// covers one of the words taken from a haystack at every stride, so most of a haystack is never read.
	words  [1 << 12]uint64
	stride int
}

type disguised struct {
	form string
	text []byte
}

func disguise(value string) *disguises {
	d := &disguises{stride: len(value)}
	plain, reversed, inHex := []byte(value), []byte(value), fmt.Appendf(nil, "%x", value)
	slices.Reverse(reversed)
	d.add("base64", base64Cores(plain)...)
	d.add("hex", inHex, bytes.ToUpper(inHex))
	d.add("UTF-16, or spaced out", withoutBlanks(plain))
	d.add("reversed", withoutBlanks(reversed))
	d.add("hex in base64", base64Cores(inHex)...)
	for _, once := range base64Cores(plain) {
		d.add("base64, twice", base64Cores(once)...)
	}
	return d
}

func (d *disguises) add(form string, texts ...[]byte) {
	for _, text := range texts {
		if len(text) == 0 {
			continue
		}
		d.all, d.stride = append(d.all, disguised{form, text}), min(d.stride, len(text)-wordSize+1)
		for ; len(text) >= wordSize; text = text[1:] {
			slot, bit := hash(text)
			d.words[slot] |= bit
		}
	}
}

func hash(word []byte) (slot, bit uint64) {
	h := binary.LittleEndian.Uint64(word) * 0x9E3779B97F4A7C15
	return h >> 52, 1 << (h >> 46 & 63)
}

// in names the first disguise that data holds, or returns "".
func (d *disguises) in(data []byte) string {
	if d.stride < 1 {
		return d.search(data)
	}
	longest := len(slices.MaxFunc(d.all, func(a, b disguised) int { return len(a.text) - len(b.text) }).text)
	for at := 0; at+wordSize <= len(data); at += d.stride {
		if slot, bit := hash(data[at:]); d.words[slot]&bit == 0 {
			continue
		}
		if form := d.search(data[max(0, at-longest):min(len(data), at+longest)]); form != "" {
			return form
		}
	}
	return ""
}

func (d *disguises) search(data []byte) string {
	for _, one := range d.all {
		if bytes.Contains(data, one.text) {
			return one.form
		}
	}
	return ""
}

// base64Cores returns, for each alphabet and alignment, the characters that depend on value alone
// and not on its neighbours.
func base64Cores(value []byte) [][]byte {
	var cores [][]byte
	for lead := range 3 {
		shifted := append(make([]byte, lead), value...)
		from, to := (lead*8+5)/6, len(shifted)*8/6
		if from >= to {
			continue
		}
		std := base64.StdEncoding.AppendEncode(nil, shifted)[from:to]
		cores = append(cores, std)
		if url := base64.URLEncoding.AppendEncode(nil, shifted)[from:to]; !bytes.Equal(url, std) {
			cores = append(cores, url)
		}
	}
	return cores
}
