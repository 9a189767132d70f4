package spanwake

import (
	"os"
	"strconv"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// Sampler wraps a sampler for the option SPANWAKE_UNSAMPLED. With that option, the spans that it drops reach a
// recorder, so that they can be named as blockers. They are still not exported. Without it, Sampler returns its argument.
func Sampler(sampler sdktrace.Sampler) sdktrace.Sampler {
	if unsampled, _ := strconv.ParseBool(os.Getenv("SPANWAKE_UNSAMPLED")); unsampled {
		return recordingSampler{sampler}
	}
	return sampler
}

type recordingSampler struct {
	sdktrace.Sampler
}

func (s recordingSampler) ShouldSample(parameters sdktrace.SamplingParameters) sdktrace.SamplingResult {
	result := s.Sampler.ShouldSample(parameters)
	if result.Decision == sdktrace.Drop && process.recorded.Load() {
		result.Decision = sdktrace.RecordOnly
	}
	return result
}
