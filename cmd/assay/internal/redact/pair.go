package redact

import "github.com/assay/assay/internal/text"

// maxPair is how far apart the name and the value of a pair may lie.
const maxPair = 1 << 10

var (
	// pairedName comes before the name in a pair such as Kubernetes's {name: X, value: Y} or .NET's <add key="X" value="Y"/>.
	pairedName = text.Pattern(`(?i)(?:name|key)[\\"']*\s*[:=>][\s\\"']*(?:[\w./-]*/)?$`)
	// pairedValue follows that name at once.
	pairedValue = text.Pattern(`(?i)^(?:</name>|</key>)?(?:[\s,"'>]|\\+[nrt"])*(?:<(?:value|string)>|value[\\"']*\s*[:=])`)
	valueMember = text.Pattern(`(?i)value[\\"']*[ \t]*[:=][ \t]*`)
	// pairEnd is the edge of an object, a tag or an item of a list.
	pairEnd = text.Pattern(`[{}<>]|\n[ \t\r]*(?:- |\n)`)
)

// takePaired reads the value of a pair whose name ends at i, in whatever order the members come. It reports whether there is one.
func (s *scanner) takePaired(n name, i int) bool {
	ahead := s.text[i:min(len(s.text), i+maxPair)]
	if end := pairEnd().FindStringIndex(ahead); end != nil {
		ahead = ahead[:end[0]]
	}
	if m := valueMember().FindStringIndex(ahead); m != nil {
		s.takeMember(n, i+m[1])
		return true
	}
	from := max(0, n.from-maxPair)
	members := valueMember().FindAllStringIndex(s.text[from:n.from], -1)
	if members == nil {
		return false
	}
	start := from + members[len(members)-1][1]
	_, end, isQuoted := quoted(s.text[:n.from], start)
	if !isQuoted {
		end = start
	}
	if pairEnd().MatchString(s.text[end:n.from]) {
		return false
	}
	s.takeMember(n, start)
	return true
}

// takeMember reads no further than a pair reaches, since the scan does not go on from its end.
func (s *scanner) takeMember(n name, i int) {
	near := *s
	near.text, n.first = s.text[:min(len(s.text), i+maxBrackets)], false
	near.take(n, i, "<,}")
	s.found = near.found
}
