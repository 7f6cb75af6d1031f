package network

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"time"
)

// An Authority signs the certificates of one run. Its key goes to the workers over their pipes, and is never a file.
type Authority struct {
	// Both are DER.
	Certificate []byte `json:"certificate"`
	Key         []byte `json:"key"`
}

// NewAuthority makes one that nothing trusts yet.
func NewAuthority() (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	own := template("assay, for one run")
	own.IsCA, own.MaxPathLenZero, own.KeyUsage = true, true, x509.KeyUsageCertSign
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, own, own, key.Public(), key)
	der, keyErr := x509.MarshalECPrivateKey(key)
	if err := errors.Join(certificateErr, keyErr); err != nil {
		return nil, fmt.Errorf("making the run's certificate authority: %w", err)
	}
	return &Authority{certificate, der}, nil
}

// PEM returns the certificate as a trust store has it.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate})
}

func template(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 0, 30),
	}
}

// issue takes a fraction of a millisecond, so nothing is kept.
func (a *Authority) issue(host string) (*tls.Certificate, error) {
	own, ownErr := x509.ParseCertificate(a.Certificate)
	signer, signerErr := x509.ParseECPrivateKey(a.Key)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(ownErr, signerErr, keyErr); err != nil {
		return nil, err
	}
	leaf := template("a host of assay's network")
	leaf.DNSNames, leaf.KeyUsage, leaf.ExtKeyUsage = []string{host}, x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, leaf, own, key.Public(), signer)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
