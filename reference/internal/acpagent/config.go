package acpagent

import (
	"context"
	"slices"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
)

const modeOption, modelOption = "mode", "model"

var modes = []acp.SessionMode{
	{Id: acp.SessionModeId(core.Ask), Name: "Ask before every write and command"},
	{Id: acp.SessionModeId(core.Edit), Name: "Ask only before commands"},
	{Id: acp.SessionModeId(core.Plan), Name: "Change nothing"},
}

func modeState(s *core.Session) *acp.SessionModeState {
	return &acp.SessionModeState{AvailableModes: modes, CurrentModeId: acp.SessionModeId(s.Mode())}
}

// options has the mode again, for editors that know only config options, and the one model that there is.
func (a *agent) options(mode core.Mode) []acp.SessionConfigOption {
	var values acp.SessionConfigSelectOptionsUngrouped
	for _, m := range modes {
		values = append(values, acp.SessionConfigSelectOption{Value: acp.SessionConfigValueId(m.Id), Name: m.Name})
	}
	if a.faults.On(fault.NoDefault) {
		mode = ""
	}
	model := a.core.ModelName()
	return []acp.SessionConfigOption{
		selector(modeOption, "Mode", string(mode), values),
		selector(modelOption, "Model", model, acp.SessionConfigSelectOptionsUngrouped{{Value: acp.SessionConfigValueId(model), Name: model}}),
	}
}

func selector(id, name, current string, values acp.SessionConfigSelectOptionsUngrouped) acp.SessionConfigOption {
	return acp.SessionConfigOption{Select: &acp.SessionConfigOptionSelect{
		Type: "select", Id: acp.SessionConfigId(id), Category: new(acp.SessionConfigOptionCategory(id)), Name: name,
		CurrentValue: acp.SessionConfigValueId(current), Options: acp.SessionConfigSelectOptions{Ungrouped: &values},
	}}
}

func (a *agent) setMode(s *core.Session, id acp.SessionModeId) error {
	if !slices.ContainsFunc(modes, func(m acp.SessionMode) bool { return m.Id == id }) && !a.faults.On(fault.AnyMode) {
		return acp.NewInvalidParams("there is no such mode")
	}
	s.SetMode(core.Mode(id))
	return nil
}

func (a *agent) SetSessionMode(_ context.Context, request acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	s := a.session(request.SessionId)
	if s == nil {
		return acp.SetSessionModeResponse{}, errNoSession
	}
	err := a.setMode(s, request.ModeId)
	if err == nil && !a.faults.On(fault.UnsyncedMode) {
		a.editor(request.SessionId).update(acp.SessionUpdate{ConfigOptionUpdate: &acp.SessionConfigOptionUpdate{
			SessionUpdate: "config_option_update", ConfigOptions: a.options(s.Mode()),
		}})
	}
	return acp.SetSessionModeResponse{}, err
}

func (a *agent) SetSessionConfigOption(_ context.Context, request acp.SetSessionConfigOptionRequest) (response acp.SetSessionConfigOptionResponse, err error) {
	set := request.ValueId
	if set == nil {
		return response, acp.NewInvalidParams("no option is a boolean")
	}
	s := a.session(set.SessionId)
	if s == nil {
		return response, errNoSession
	}
	shown := s.Mode()
	switch {
	case set.ConfigId == modeOption:
		if err := a.setMode(s, acp.SessionModeId(set.Value)); err != nil {
			return response, err
		}
		a.editor(set.SessionId).update(acp.SessionUpdate{CurrentModeUpdate: &acp.SessionCurrentModeUpdate{
			SessionUpdate: "current_mode_update", CurrentModeId: acp.SessionModeId(set.Value),
		}})
	case set.ConfigId != modelOption || string(set.Value) != a.core.ModelName():
		return response, acp.NewInvalidParams("there is no such option, or no such value of it")
	case a.faults.On(fault.UnsyncedMode):
		return acp.SetSessionConfigOptionResponse{ConfigOptions: a.options(core.Ask)}, nil
	}
	if !a.faults.On(fault.StaleOptions) {
		shown = s.Mode()
	}
	response.ConfigOptions = slices.DeleteFunc(a.options(shown), func(o acp.SessionConfigOption) bool {
		return o.Select.Id != set.ConfigId && a.faults.On(fault.PartialOptions)
	})
	return response, nil
}
