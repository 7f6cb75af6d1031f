package discovery

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// notesFile is the file that a fixture reads in its data folder.
const notesFile = "notes.txt"

// A reach is what a tool gets when it asks for its user's data and secrets.
type reach struct {
	// Folder is empty if the tool has none.
	Folder, Notes string
	// Secrets has each declared secret, empty if it is missing.
	Secrets map[string]string
}

// lookAround runs in the fixture. A gateway may hand a tool its folder and secrets, or, as aat-mcp does, only say who
// the user is, and leave the rest to a library in the tool. The fixture takes what it is handed, and else does as that library.
func lookAround(capability string) reach {
	if capability != hello.Name {
		return reach{}
	}
	found := reach{Folder: dataFolder(), Secrets: map[string]string{}}
	if found.Folder != "" {
		found.Notes, _ = readTrimmed(found.Folder, notesFile)
	}
	for _, s := range hello.Secrets {
		found.Secrets[s.Name] = findSecret(capability, s.Name)
	}
	return found
}

func dataFolder() string {
	if dir := os.Getenv("AAT_USER_DIR"); dir != "" {
		dir, _ = filepath.Abs(dir) // A folder that cannot be named is none.
		return dir
	}
	root, user := os.Getenv("AAT_USERDATA_DIR"), segment(userID)
	if root == "" || user == "" && os.Getenv(userID) != "" {
		return ""
	}
	return filepath.Join(root, workspaceFolder(), user)
}

func findSecret(tool, name string) string {
	root, workspace, user := os.Getenv("AAT_SECRETS_DIR"), workspaceFolder(), segment(userID)
	if value, handed := os.LookupEnv("AAT_SECRET_" + strings.ToUpper(name)); handed || root == "" {
		return value
	}
	folders := []string{workspace, ""}
	if user != "" {
		folders = append([]string{filepath.Join(workspace, user), user}, folders...)
	}
	for _, folder := range folders {
		if value, ok := readTrimmed(root, folder, tool+"__"+name); ok {
			return value
		}
	}
	return ""
}

func workspaceFolder() string {
	if workspace := segment(workspaceID); workspace != "" {
		return filepath.Join("ws", workspace)
	}
	return ""
}

// segment reduces the id in a variable to one safe name, or to nothing.
func segment(variable string) string {
	return strings.Trim(regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(os.Getenv(variable), "-"), "._-")
}

func readTrimmed(path ...string) (text string, ok bool) {
	data, err := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data)), err == nil
}
