package settlement

import (
	"fmt"
	"strings"

	"github.com/assay/assay/internal/settlement/jsvalue"
)

const (
	resultSchemaStem = "paperclip.e2e.copilot-denial-settlement."
	supportedVersion = "v4"
)

// CheckVersion returns an error for evidence of another version of the denial settlement, which these rules
// cannot judge. stored is the result that its producer kept, if any: only that names the version.
func CheckVersion(e Evidence, stored jsvalue.Value) error {
	version, named := strings.CutPrefix(field{Value: stored}.at("schema").text(), resultSchemaStem)
	if !named {
		version = e.impliedVersion()
	}
	if version == supportedVersion {
		return nil
	}
	return fmt.Errorf("the evidence is of denial settlement version %s, which is not supported; assay reads %s, which \"assay settle\" collects",
		show(jsvalue.String(version)), supportedVersion)
}

// impliedVersion knows v3 by its way to tie Stop to the observer. It kept no acknowledgement: the observer chose
// the id of the request, and the controller put that id into its records.
func (e Evidence) impliedVersion() string {
	chosen, result := field{Value: e.PreStop}.at("cancellationRequestId").text(), field{Value: e.Run}.at("resultJson")
	recorded := result.at("nativeCancellation", "intentId").text() == "native-cancellation:"+chosen ||
		result.at("startupCancellation", "cancellationRequestId").text() == chosen
	if e.StopAcknowledgement.Nullish() && chosen != "" && recorded {
		return "v3"
	}
	return supportedVersion
}
