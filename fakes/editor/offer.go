package editor

import (
	"encoding/json"
	"slices"

	"github.com/assay/assay/internal/jsonrpc"
)

// Capabilities are the optional methods that an agent offers in its answer to initialize.
type Capabilities struct {
	Load, Resume, Close bool
	// MCPHTTP says that it can reach MCP servers over HTTP.
	MCPHTTP bool
	// AuthMethods has the ids that Authenticate takes.
	AuthMethods []string
}

// Capabilities reads the response to initialize.
func (m Message) Capabilities() Capabilities {
	result := jsonrpc.Decode[struct {
		Agent struct {
			Session struct {
				Resume json.RawMessage `json:"resume"`
				Close  json.RawMessage `json:"close"`
			} `json:"sessionCapabilities"`
			MCP struct {
				HTTP bool `json:"http"`
			} `json:"mcpCapabilities"`
		} `json:"agentCapabilities"`
		AuthMethods []struct {
			ID   string `json:"id"`
			Type string `json:"type"`
		} `json:"authMethods"`
	}](m.Result)
	session := result.Agent.Session
	c := Capabilities{Resume: jsonrpc.StartsWith(session.Resume, "{"), Close: jsonrpc.StartsWith(session.Close, "{")}
	c.MCPHTTP = result.Agent.MCP.HTTP
	_, c.Load = m.Initialized()
	for _, method := range result.AuthMethods {
		// The protocol forbids passing a terminal login to authenticate.
		if method.Type != "terminal" {
			c.AuthMethods = append(c.AuthMethods, method.ID)
		}
	}
	return c
}

// A Selector is the modes of a session, or one of its config options.
type Selector struct {
	// ID and Category are empty for the modes.
	ID, Category string
	Current      string
	// HasCurrent tells an empty Current from none.
	HasCurrent bool
	// Values is without their groups, and empty for an option whose type is neither select nor boolean.
	Values []string
	// Boolean marks an option that is set by SetBooleanOption. Its Values are "false" and "true".
	Boolean bool
}

// Modes reads the response that opens a session. ok says that it offers modes.
func (m Message) Modes() (modes Selector, ok bool) {
	state := jsonrpc.Decode[struct {
		Modes struct {
			Current   string `json:"currentModeId"`
			Available []struct {
				ID string `json:"id"`
			} `json:"availableModes"`
		} `json:"modes"`
	}](m.Result).Modes
	modes.Current, modes.HasCurrent = state.Current, state.Current != ""
	for _, mode := range state.Available {
		modes.Values = append(modes.Values, mode.ID)
	}
	return modes, len(modes.Values) > 0
}

// A configValue is a value, or a group of them.
type configValue struct {
	Value   *string       `json:"value"`
	Grouped []configValue `json:"options"`
}

type configList struct {
	Options []struct {
		ID       string          `json:"id"`
		Type     string          `json:"type"`
		Category string          `json:"category"`
		Current  json.RawMessage `json:"currentValue"`
		Values   []configValue   `json:"options"`
	} `json:"configOptions"`
}

// ConfigOptions reads the list in a response or in a config_option_update. ok says that there is one.
func (m Message) ConfigOptions() (options []Selector, ok bool) {
	list := jsonrpc.Decode[configList](m.Result)
	if m.Method == "session/update" {
		list = jsonrpc.Decode[struct {
			Update configList `json:"update"`
		}](m.Params).Update
	}
	for _, o := range list.Options {
		option := Selector{
			ID: o.ID, Category: o.Category, Values: flatten(o.Values), Boolean: o.Type == "boolean",
			Current: jsonrpc.Decode[string](o.Current), HasCurrent: o.Current != nil && string(o.Current) != "null",
		}
		if option.Boolean {
			option.Values = []string{"false", "true"}
			if slices.Contains(option.Values, string(o.Current)) {
				option.Current = string(o.Current)
			}
		}
		options = append(options, option)
	}
	return options, list.Options != nil
}

func flatten(values []configValue) (flat []string) {
	for _, v := range values {
		if v.Value != nil {
			flat = append(flat, *v.Value)
		}
		flat = append(flat, flatten(v.Grouped)...)
	}
	return flat
}
