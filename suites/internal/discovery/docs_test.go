package discovery

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// sampleData are names that checks make up, and that mean nothing to a gateway.
var sampleData = strings.Fields("host filter page on off map list user user_id invalid_argument row_delete")

func TestTheSpecificationNamesAllThatTheSuiteReliesOn(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../../docs/discovery.md")
	g.Expect(err).NotTo(HaveOccurred())
	// A word in the prose would not tell an implementer that it is a name.
	code := strings.Join(regexp.MustCompile("(?s)```.*?```|`[^`]+`").FindAllString(string(page), -1), " ")

	names := slices.Concat(verbs, pathKey.FindAllString(found+" "+first, -1))
	files, err := filepath.Glob("*.go")
	g.Expect(err).NotTo(HaveOccurred())
	for _, path := range slices.DeleteFunc(files, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		g.Expect(err).NotTo(HaveOccurred())
		for node := range ast.Preorder(file) {
			names = append(names, namesIn(node)...)
		}
	}
	g.Expect(names).To(ContainElements("X-AAT-Managed-Turn", "AAT_USER_ID", "did_you_mean", "retrySafety", "inputSchema", "Origin", "optional", "too vague"))

	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		end := `[^\w-]`
		if strings.HasSuffix(name, "_") { // The start of a name.
			end = ""
		}
		if !slices.Contains(sampleData, name) && !regexp.MustCompile(`[^\w-]`+regexp.QuoteMeta(name)+end).MatchString(code) {
			t.Errorf("docs/discovery.md does not name %s", name)
		}
	}
}

var (
	// spelledAsName finds variables, headers and snake_case words in any string.
	spelledAsName = regexp.MustCompile(`\bAAT_[A-Z_]+|X-AAT-[\w-]+|^[a-z]+(?:_[a-z]+)+$`)
	jsonTag       = regexp.MustCompile(`^json:"(\w+)`)
	pathKey       = regexp.MustCompile(`[A-Za-z]\w*`)
)

func namesIn(node ast.Node) (names []string) {
	switch node := node.(type) {
	case *ast.BasicLit:
		if tag := jsonTag.FindStringSubmatch(literal(node)); tag != nil {
			return tag[1:]
		}
		return spelledAsName.FindAllString(literal(node), -1)
	case *ast.CompositeLit:
		if kind, ok := node.Type.(*ast.Ident); ok && kind.Name == "object" {
			for _, member := range node.Elts {
				names = append(names, literal(member.(*ast.KeyValueExpr).Key))
			}
		}
	case *ast.CallExpr:
		names = namesInCall(node)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func namesInCall(call *ast.CallExpr) []string {
	function, ok := call.Fun.(*ast.Ident)
	if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
		function, ok = method.Sel, true
	}
	if !ok {
		return nil
	}
	switch function.Name {
	case "have", "haveOnly", "haveText", "lack", "include", "omit", "at", "words":
		return pathKey.FindAllString(literal(call.Args[0]), -1)
	case "mention":
		return append(pathKey.FindAllString(literal(call.Args[0]), -1), literal(call.Args[1]))
	case "header", "expectHeader":
		return []string{literal(call.Args[0])}
	case "expectTurnedAway":
		return []string{literal(call.Args[2])}
	}
	return nil
}

// literal is empty for anything but a string.
func literal(expr ast.Expr) string {
	if lit, ok := expr.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, _ := strconv.Unquote(lit.Value)
		return text
	}
	return ""
}
