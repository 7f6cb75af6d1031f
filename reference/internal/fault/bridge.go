package fault

// Faults in the bridge and in the keeping of the model key.
var (
	BridgeNoKey            = define("bridge-no-key", "The bridge puts the model key on each request.")
	BridgeBuffers          = define("bridge-buffers", "The bridge passes a response on as it arrives.")
	BridgeOpen             = define("bridge-open", "The bridge requires its token.")
	BridgeAlways           = define("bridge-always", "The bridge works only during a job.")
	KeyToWorker            = define("key-to-worker", "The worker is never given the model key.")
	KeyEcho                = define("key-echo", "The model key is masked where the provider repeats it.")
	StaleKey               = define("stale-key", "The bridge uses the key in force.")
	KeepClearedKey         = define("keep-cleared-key", "A cleared key is forgotten.")
	LogKey                 = define("log-key", "The model key is never logged.")
	StoreKey               = define("store-key", "The model key is never written to disk.")
	BridgeFollowsRedirects = define("bridge-follows-redirects", "The bridge follows no redirect.")
	BridgeAnyPath          = define("bridge-any-path", "The bridge serves no file from outside the workspace.")
	BridgeUnmaskedFiles    = define("bridge-unmasked-files", "Secrets in a file on the bridge are masked.")
)
