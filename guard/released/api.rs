// Written by guard/record.
mod sonodict__Answer { pub use sonodict::Answer; }
use sonodict__Answer::*;
mod sonodict__Augment { pub use sonodict::Augment; }
use sonodict__Augment::*;
mod sonodict__Axes { pub use sonodict::Axes; }
use sonodict__Axes::*;
mod sonodict__Checkpoints { pub use sonodict::Checkpoints; }
use sonodict__Checkpoints::*;
mod sonodict__ClassWise { pub use sonodict::ClassWise; }
use sonodict__ClassWise::*;
mod sonodict__Classifier { pub use sonodict::Classifier; }
use sonodict__Classifier::*;
mod sonodict__Clips { pub use sonodict::Clips; }
use sonodict__Clips::*;
mod sonodict__Context { pub use sonodict::Context; }
use sonodict__Context::*;
mod sonodict__Corpus { pub use sonodict::Corpus; }
use sonodict__Corpus::*;
mod sonodict__DMatrix { pub use sonodict::DMatrix; }
use sonodict__DMatrix::*;
mod sonodict__DMatrixView { pub use sonodict::DMatrixView; }
use sonodict__DMatrixView::*;
mod sonodict__Detection { pub use sonodict::Detection; }
use sonodict__Detection::*;
mod sonodict__Error { pub use sonodict::Error; }
use sonodict__Error::*;
mod sonodict__Evaluation { pub use sonodict::Evaluation; }
use sonodict__Evaluation::*;
mod sonodict__Event { pub use sonodict::Event; }
use sonodict__Event::*;
mod sonodict__Evidence { pub use sonodict::Evidence; }
use sonodict__Evidence::*;
mod sonodict__Factorization { pub use sonodict::Factorization; }
use sonodict__Factorization::*;
mod sonodict__Factorize { pub use sonodict::Factorize; }
use sonodict__Factorize::*;
mod sonodict__Featurizer { pub use sonodict::Featurizer; }
use sonodict__Featurizer::*;
mod sonodict__Fit { pub use sonodict::Fit; }
use sonodict__Fit::*;
mod sonodict__Fitted { pub use sonodict::Fitted; }
use sonodict__Fitted::*;
mod sonodict__FittedPipeline { pub use sonodict::FittedPipeline; }
use sonodict__FittedPipeline::*;
mod sonodict__FoldScores { pub use sonodict::FoldScores; }
use sonodict__FoldScores::*;
mod sonodict__FrontEnd { pub use sonodict::FrontEnd; }
use sonodict__FrontEnd::*;
mod sonodict__Fusion { pub use sonodict::Fusion; }
use sonodict__Fusion::*;
mod sonodict__Input { pub use sonodict::Input; }
use sonodict__Input::*;
mod sonodict__Inspection { pub use sonodict::Inspection; }
use sonodict__Inspection::*;
mod sonodict__Labelled { pub use sonodict::Labelled; }
use sonodict__Labelled::*;
mod sonodict__Model { pub use sonodict::Model; }
use sonodict__Model::*;
mod sonodict__Observer { pub use sonodict::Observer; }
use sonodict__Observer::*;
mod sonodict__Piece { pub use sonodict::Piece; }
use sonodict__Piece::*;
mod sonodict__Pipeline { pub use sonodict::Pipeline; }
use sonodict__Pipeline::*;
mod sonodict__Pool { pub use sonodict::Pool; }
use sonodict__Pool::*;
mod sonodict__Pooling { pub use sonodict::Pooling; }
use sonodict__Pooling::*;
mod sonodict__Prediction { pub use sonodict::Prediction; }
use sonodict__Prediction::*;
mod sonodict__Predictor { pub use sonodict::Predictor; }
use sonodict__Predictor::*;
mod sonodict__Reader { pub use sonodict::Reader; }
use sonodict__Reader::*;
mod sonodict__Reading { pub use sonodict::Reading; }
use sonodict__Reading::*;
mod sonodict__Real { pub use sonodict::Real; }
use sonodict__Real::*;
mod sonodict__Recipe { pub use sonodict::Recipe; }
use sonodict__Recipe::*;
mod sonodict__Registry { pub use sonodict::Registry; }
use sonodict__Registry::*;
mod sonodict__Restore { pub use sonodict::Restore; }
use sonodict__Restore::*;
mod sonodict__Result { pub use sonodict::Result; }
use sonodict__Result::*;
mod sonodict__Save { pub use sonodict::Save; }
use sonodict__Save::*;
mod sonodict__Scorer { pub use sonodict::Scorer; }
use sonodict__Scorer::*;
mod sonodict__Source { pub use sonodict::Source; }
use sonodict__Source::*;
mod sonodict__Stage { pub use sonodict::Stage; }
use sonodict__Stage::*;
mod sonodict__Standing { pub use sonodict::Standing; }
use sonodict__Standing::*;
mod sonodict__State { pub use sonodict::State; }
use sonodict__State::*;
mod sonodict__Statistics { pub use sonodict::Statistics; }
use sonodict__Statistics::*;
mod sonodict__StepTrace { pub use sonodict::StepTrace; }
use sonodict__StepTrace::*;
mod sonodict__Subset { pub use sonodict::Subset; }
use sonodict__Subset::*;
mod sonodict__System { pub use sonodict::System; }
use sonodict__System::*;
mod sonodict__Targets { pub use sonodict::Targets; }
use sonodict__Targets::*;
mod sonodict__Trace { pub use sonodict::Trace; }
use sonodict__Trace::*;
mod sonodict__Trainer { pub use sonodict::Trainer; }
use sonodict__Trainer::*;
mod sonodict__Trial { pub use sonodict::Trial; }
use sonodict__Trial::*;
mod sonodict__Tuned { pub use sonodict::Tuned; }
use sonodict__Tuned::*;
mod sonodict__Tuning { pub use sonodict::Tuning; }
use sonodict__Tuning::*;
mod sonodict__conformance { pub use sonodict::conformance; }
use sonodict__conformance::*;
#[cfg(feature = "plot")] mod sonodict__explain__svg { pub use sonodict::explain::svg; }
#[cfg(feature = "plot")] use sonodict__explain__svg::*;
mod sonodict__factorize__Clips { pub use sonodict::factorize::Clips; }
use sonodict__factorize__Clips::*;
mod sonodict__factorize__ClusteredNmf { pub use sonodict::factorize::ClusteredNmf; }
use sonodict__factorize__ClusteredNmf::*;
mod sonodict__factorize__ClusteredNmfModel { pub use sonodict::factorize::ClusteredNmfModel; }
use sonodict__factorize__ClusteredNmfModel::*;
mod sonodict__factorize__Context { pub use sonodict::factorize::Context; }
use sonodict__factorize__Context::*;
mod sonodict__factorize__ConvNmf { pub use sonodict::factorize::ConvNmf; }
use sonodict__factorize__ConvNmf::*;
mod sonodict__factorize__ConvNmfModel { pub use sonodict::factorize::ConvNmfModel; }
use sonodict__factorize__ConvNmfModel::*;
mod sonodict__factorize__DMatrix { pub use sonodict::factorize::DMatrix; }
use sonodict__factorize__DMatrix::*;
mod sonodict__factorize__ElasticNet { pub use sonodict::factorize::ElasticNet; }
use sonodict__factorize__ElasticNet::*;
mod sonodict__factorize__Error { pub use sonodict::factorize::Error; }
use sonodict__factorize__Error::*;
mod sonodict__factorize__Factorize { pub use sonodict::factorize::Factorize; }
use sonodict__factorize__Factorize::*;
mod sonodict__factorize__Factors { pub use sonodict::factorize::Factors; }
use sonodict__factorize__Factors::*;
mod sonodict__factorize__Featurizer { pub use sonodict::factorize::Featurizer; }
use sonodict__factorize__Featurizer::*;
mod sonodict__factorize__Fit { pub use sonodict::factorize::Fit; }
use sonodict__factorize__Fit::*;
mod sonodict__factorize__KMeans { pub use sonodict::factorize::KMeans; }
use sonodict__factorize__KMeans::*;
mod sonodict__factorize__KMeansModel { pub use sonodict::factorize::KMeansModel; }
use sonodict__factorize__KMeansModel::*;
mod sonodict__factorize__KernelNmf { pub use sonodict::factorize::KernelNmf; }
use sonodict__factorize__KernelNmf::*;
mod sonodict__factorize__KernelNmfModel { pub use sonodict::factorize::KernelNmfModel; }
use sonodict__factorize__KernelNmfModel::*;
mod sonodict__factorize__KernelPca { pub use sonodict::factorize::KernelPca; }
use sonodict__factorize__KernelPca::*;
mod sonodict__factorize__KernelPcaModel { pub use sonodict::factorize::KernelPcaModel; }
use sonodict__factorize__KernelPcaModel::*;
mod sonodict__factorize__Nmf { pub use sonodict::factorize::Nmf; }
use sonodict__factorize__Nmf::*;
mod sonodict__factorize__NmfModel { pub use sonodict::factorize::NmfModel; }
use sonodict__factorize__NmfModel::*;
mod sonodict__factorize__NmfStart { pub use sonodict::factorize::NmfStart; }
use sonodict__factorize__NmfStart::*;
mod sonodict__factorize__PatchDictionary { pub use sonodict::factorize::PatchDictionary; }
use sonodict__factorize__PatchDictionary::*;
mod sonodict__factorize__PatchDictionaryModel { pub use sonodict::factorize::PatchDictionaryModel; }
use sonodict__factorize__PatchDictionaryModel::*;
mod sonodict__factorize__Pca { pub use sonodict::factorize::Pca; }
use sonodict__factorize__Pca::*;
mod sonodict__factorize__PcaModel { pub use sonodict::factorize::PcaModel; }
use sonodict__factorize__PcaModel::*;
mod sonodict__factorize__Result { pub use sonodict::factorize::Result; }
use sonodict__factorize__Result::*;
mod sonodict__factorize__SparseCoder { pub use sonodict::factorize::SparseCoder; }
use sonodict__factorize__SparseCoder::*;
mod sonodict__factorize__SparseNmf { pub use sonodict::factorize::SparseNmf; }
use sonodict__factorize__SparseNmf::*;
mod sonodict__factorize__SparseNmfModel { pub use sonodict::factorize::SparseNmfModel; }
use sonodict__factorize__SparseNmfModel::*;
mod sonodict__factorize__SparsePca { pub use sonodict::factorize::SparsePca; }
use sonodict__factorize__SparsePca::*;
mod sonodict__factorize__SparseTrainer { pub use sonodict::factorize::SparseTrainer; }
use sonodict__factorize__SparseTrainer::*;
mod sonodict__factorize__Stage { pub use sonodict::factorize::Stage; }
use sonodict__factorize__Stage::*;
mod sonodict__factorize__Tucker2 { pub use sonodict::factorize::Tucker2; }
use sonodict__factorize__Tucker2::*;
mod sonodict__factorize__Tucker2Model { pub use sonodict::factorize::Tucker2Model; }
use sonodict__factorize__Tucker2Model::*;
mod sonodict__factorize__Tucker2Trainer { pub use sonodict::factorize::Tucker2Trainer; }
use sonodict__factorize__Tucker2Trainer::*;
#[cfg(feature = "audio")] mod sonodict__io__Audio { pub use sonodict::io::Audio; }
#[cfg(feature = "audio")] use sonodict__io__Audio::*;
#[cfg(feature = "audio")] mod sonodict__io__AudioReader { pub use sonodict::io::AudioReader; }
#[cfg(feature = "audio")] use sonodict__io__AudioReader::*;
mod sonodict__io__Cache { pub use sonodict::io::Cache; }
use sonodict__io__Cache::*;
mod sonodict__io__CacheKey { pub use sonodict::io::CacheKey; }
use sonodict__io__CacheKey::*;
mod sonodict__io__CheckpointFolder { pub use sonodict::io::CheckpointFolder; }
use sonodict__io__CheckpointFolder::*;
mod sonodict__io__Columns { pub use sonodict::io::Columns; }
use sonodict__io__Columns::*;
mod sonodict__io__Dataset { pub use sonodict::io::Dataset; }
use sonodict__io__Dataset::*;
mod sonodict__io__Entry { pub use sonodict::io::Entry; }
use sonodict__io__Entry::*;
mod sonodict__io__InputFile { pub use sonodict::io::InputFile; }
use sonodict__io__InputFile::*;
mod sonodict__io__Split { pub use sonodict::io::Split; }
use sonodict__io__Split::*;
mod sonodict__io__csv_cell { pub use sonodict::io::csv_cell; }
use sonodict__io__csv_cell::*;
mod sonodict__io__expand_inputs { pub use sonodict::io::expand_inputs; }
use sonodict__io__expand_inputs::*;
mod sonodict__io__model__FORMAT_VERSION { pub use sonodict::io::model::FORMAT_VERSION; }
use sonodict__io__model__FORMAT_VERSION::*;
mod sonodict__io__model__from_bytes { pub use sonodict::io::model::from_bytes; }
use sonodict__io__model__from_bytes::*;
mod sonodict__io__model__read { pub use sonodict::io::model::read; }
mod sonodict__io__model__to_bytes { pub use sonodict::io::model::to_bytes; }
use sonodict__io__model__to_bytes::*;
mod sonodict__io__model__write { pub use sonodict::io::model::write; }
mod sonodict__io__npy__ColumnWriter { pub use sonodict::io::npy::ColumnWriter; }
use sonodict__io__npy__ColumnWriter::*;
mod sonodict__io__npy__Header { pub use sonodict::io::npy::Header; }
use sonodict__io__npy__Header::*;
mod sonodict__io__npy__header { pub use sonodict::io::npy::header; }
use sonodict__io__npy__header::*;
mod sonodict__io__npy__is_npy { pub use sonodict::io::npy::is_npy; }
use sonodict__io__npy__is_npy::*;
mod sonodict__io__npy__read { pub use sonodict::io::npy::read; }
mod sonodict__io__npy__write { pub use sonodict::io::npy::write; }
mod sonodict__io__unique_stems { pub use sonodict::io::unique_stems; }
use sonodict__io__unique_stems::*;
mod sonodict__io__write_atomically { pub use sonodict::io::write_atomically; }
use sonodict__io__write_atomically::*;
mod sonodict__io__write_csv_row { pub use sonodict::io::write_csv_row; }
use sonodict__io__write_csv_row::*;
mod sonodict__limits { pub use sonodict::limits; }
use sonodict__limits::*;
mod sonodict__linear__ClassScores { pub use sonodict::linear::ClassScores; }
use sonodict__linear__ClassScores::*;
mod sonodict__linear__Discriminant { pub use sonodict::linear::Discriminant; }
use sonodict__linear__Discriminant::*;
mod sonodict__linear__GaussianMixtures { pub use sonodict::linear::GaussianMixtures; }
use sonodict__linear__GaussianMixtures::*;
mod sonodict__linear__GaussianMixturesModel { pub use sonodict::linear::GaussianMixturesModel; }
use sonodict__linear__GaussianMixturesModel::*;
mod sonodict__linear__Lbfgs { pub use sonodict::linear::Lbfgs; }
use sonodict__linear__Lbfgs::*;
mod sonodict__linear__Logistic { pub use sonodict::linear::Logistic; }
use sonodict__linear__Logistic::*;
mod sonodict__linear__LogisticModel { pub use sonodict::linear::LogisticModel; }
use sonodict__linear__LogisticModel::*;
mod sonodict__linear__Objective { pub use sonodict::linear::Objective; }
use sonodict__linear__Objective::*;
mod sonodict__linear__PairedTest { pub use sonodict::linear::PairedTest; }
use sonodict__linear__PairedTest::*;
mod sonodict__linear__Scores { pub use sonodict::linear::Scores; }
use sonodict__linear__Scores::*;
mod sonodict__linear__Standardize { pub use sonodict::linear::Standardize; }
use sonodict__linear__Standardize::*;
mod sonodict__linear__StandardizeModel { pub use sonodict::linear::StandardizeModel; }
use sonodict__linear__StandardizeModel::*;
mod sonodict__linear__StandardizeTrainer { pub use sonodict::linear::StandardizeTrainer; }
use sonodict__linear__StandardizeTrainer::*;
mod sonodict__linear__Svm { pub use sonodict::linear::Svm; }
use sonodict__linear__Svm::*;
mod sonodict__linear__SvmModel { pub use sonodict::linear::SvmModel; }
use sonodict__linear__SvmModel::*;
mod sonodict__linear__calibration_error { pub use sonodict::linear::calibration_error; }
use sonodict__linear__calibration_error::*;
mod sonodict__nalgebra { pub use sonodict::nalgebra; }
use sonodict__nalgebra::*;
#[cfg(feature = "plot")] mod sonodict__plot__Chart { pub use sonodict::plot::Chart; }
#[cfg(feature = "plot")] use sonodict__plot__Chart::*;
#[cfg(feature = "plot")] mod sonodict__plot__spectrogram_png { pub use sonodict::plot::spectrogram_png; }
#[cfg(feature = "plot")] use sonodict__plot__spectrogram_png::*;
mod sonodict__registry { pub use sonodict::registry; }
use sonodict__registry::*;
#[cfg(feature = "plot")] mod sonodict__report__html { pub use sonodict::report::html; }
#[cfg(feature = "plot")] use sonodict__report__html::*;
mod sonodict__stratified_folds { pub use sonodict::stratified_folds; }
use sonodict__stratified_folds::*;
mod sonodict__supervised__Mlp { pub use sonodict::supervised::Mlp; }
use sonodict__supervised__Mlp::*;
mod sonodict__supervised__MlpModel { pub use sonodict::supervised::MlpModel; }
use sonodict__supervised__MlpModel::*;
mod sonodict__supervised__SupervisedNmf { pub use sonodict::supervised::SupervisedNmf; }
use sonodict__supervised__SupervisedNmf::*;
mod sonodict__supervised__SupervisedTucker2 { pub use sonodict::supervised::SupervisedTucker2; }
use sonodict__supervised__SupervisedTucker2::*;
mod sonodict__supervised__Tdl { pub use sonodict::supervised::Tdl; }
use sonodict__supervised__Tdl::*;
mod sonodict__supervised__TdlGradient { pub use sonodict::supervised::TdlGradient; }
use sonodict__supervised__TdlGradient::*;
mod sonodict__supervised__TdlTrainer { pub use sonodict::supervised::TdlTrainer; }
use sonodict__supervised__TdlTrainer::*;
mod sonodict__supervised__TdlUpdate { pub use sonodict::supervised::TdlUpdate; }
use sonodict__supervised__TdlUpdate::*;
mod sonodict__synthetic__Bursts { pub use sonodict::synthetic::Bursts; }
use sonodict__synthetic__Bursts::*;
mod sonodict__synthetic__Sounds { pub use sonodict::synthetic::Sounds; }
use sonodict__synthetic__Sounds::*;
mod sonodict__tfr__Compress { pub use sonodict::tfr::Compress; }
use sonodict__tfr__Compress::*;
mod sonodict__tfr__Compression { pub use sonodict::tfr::Compression; }
use sonodict__tfr__Compression::*;
mod sonodict__tfr__Cqt { pub use sonodict::tfr::Cqt; }
use sonodict__tfr__Cqt::*;
mod sonodict__tfr__CqtMode { pub use sonodict::tfr::CqtMode; }
use sonodict__tfr__CqtMode::*;
mod sonodict__tfr__Describe { pub use sonodict::tfr::Describe; }
use sonodict__tfr__Describe::*;
mod sonodict__tfr__Descriptor { pub use sonodict::tfr::Descriptor; }
use sonodict__tfr__Descriptor::*;
mod sonodict__tfr__DropSilence { pub use sonodict::tfr::DropSilence; }
use sonodict__tfr__DropSilence::*;
mod sonodict__tfr__HogSpd { pub use sonodict::tfr::HogSpd; }
use sonodict__tfr__HogSpd::*;
mod sonodict__tfr__Level { pub use sonodict::tfr::Level; }
use sonodict__tfr__Level::*;
mod sonodict__tfr__Mel { pub use sonodict::tfr::Mel; }
use sonodict__tfr__Mel::*;
mod sonodict__tfr__Mfcc { pub use sonodict::tfr::Mfcc; }
use sonodict__tfr__Mfcc::*;
mod sonodict__tfr__Patches { pub use sonodict::tfr::Patches; }
use sonodict__tfr__Patches::*;
mod sonodict__tfr__Plan { pub use sonodict::tfr::Plan; }
use sonodict__tfr__Plan::*;
mod sonodict__tfr__Resize { pub use sonodict::tfr::Resize; }
use sonodict__tfr__Resize::*;
mod sonodict__tfr__Segments { pub use sonodict::tfr::Segments; }
use sonodict__tfr__Segments::*;
mod sonodict__tfr__Slice { pub use sonodict::tfr::Slice; }
use sonodict__tfr__Slice::*;
mod sonodict__tfr__Stream { pub use sonodict::tfr::Stream; }
use sonodict__tfr__Stream::*;
mod sonodict__tfr__TimeScales { pub use sonodict::tfr::TimeScales; }
use sonodict__tfr__TimeScales::*;
mod sonodict__tfr__Weigh { pub use sonodict::tfr::Weigh; }
use sonodict__tfr__Weigh::*;
mod sonodict__train { pub use sonodict::train; }
use sonodict__train::*;
mod sonodict_core__Axes { pub use sonodict_core::Axes; }
use sonodict_core__Axes::*;
mod sonodict_core__Checkpoints { pub use sonodict_core::Checkpoints; }
use sonodict_core__Checkpoints::*;
mod sonodict_core__Classifier { pub use sonodict_core::Classifier; }
use sonodict_core__Classifier::*;
mod sonodict_core__Clips { pub use sonodict_core::Clips; }
use sonodict_core__Clips::*;
mod sonodict_core__Context { pub use sonodict_core::Context; }
use sonodict_core__Context::*;
mod sonodict_core__DMatrix { pub use sonodict_core::DMatrix; }
use sonodict_core__DMatrix::*;
mod sonodict_core__DMatrixView { pub use sonodict_core::DMatrixView; }
use sonodict_core__DMatrixView::*;
mod sonodict_core__Error { pub use sonodict_core::Error; }
use sonodict_core__Error::*;
mod sonodict_core__Featurizer { pub use sonodict_core::Featurizer; }
use sonodict_core__Featurizer::*;
mod sonodict_core__Fit { pub use sonodict_core::Fit; }
use sonodict_core__Fit::*;
mod sonodict_core__Fitted { pub use sonodict_core::Fitted; }
use sonodict_core__Fitted::*;
mod sonodict_core__Labelled { pub use sonodict_core::Labelled; }
use sonodict_core__Labelled::*;
mod sonodict_core__Observer { pub use sonodict_core::Observer; }
use sonodict_core__Observer::*;
mod sonodict_core__Piece { pub use sonodict_core::Piece; }
use sonodict_core__Piece::*;
mod sonodict_core__Pool { pub use sonodict_core::Pool; }
use sonodict_core__Pool::*;
mod sonodict_core__Pooling { pub use sonodict_core::Pooling; }
use sonodict_core__Pooling::*;
mod sonodict_core__Real { pub use sonodict_core::Real; }
use sonodict_core__Real::*;
mod sonodict_core__Registry { pub use sonodict_core::Registry; }
use sonodict_core__Registry::*;
mod sonodict_core__Restore { pub use sonodict_core::Restore; }
use sonodict_core__Restore::*;
mod sonodict_core__Result { pub use sonodict_core::Result; }
use sonodict_core__Result::*;
mod sonodict_core__Save { pub use sonodict_core::Save; }
use sonodict_core__Save::*;
mod sonodict_core__Source { pub use sonodict_core::Source; }
use sonodict_core__Source::*;
mod sonodict_core__Stage { pub use sonodict_core::Stage; }
use sonodict_core__Stage::*;
mod sonodict_core__State { pub use sonodict_core::State; }
use sonodict_core__State::*;
mod sonodict_core__Statistics { pub use sonodict_core::Statistics; }
use sonodict_core__Statistics::*;
mod sonodict_core__Subset { pub use sonodict_core::Subset; }
use sonodict_core__Subset::*;
mod sonodict_core__Targets { pub use sonodict_core::Targets; }
use sonodict_core__Targets::*;
mod sonodict_core__Tensor { pub use sonodict_core::Tensor; }
use sonodict_core__Tensor::*;
mod sonodict_core__Trace { pub use sonodict_core::Trace; }
use sonodict_core__Trace::*;
mod sonodict_core__Trainer { pub use sonodict_core::Trainer; }
use sonodict_core__Trainer::*;
mod sonodict_core__Values { pub use sonodict_core::Values; }
use sonodict_core__Values::*;
mod sonodict_core__conformance__check { pub use sonodict_core::conformance::check; }
use sonodict_core__conformance__check::*;
mod sonodict_core__conformance__check_learner { pub use sonodict_core::conformance::check_learner; }
use sonodict_core__conformance__check_learner::*;
mod sonodict_core__conformance__sample { pub use sonodict_core::conformance::sample; }
use sonodict_core__conformance__sample::*;
mod sonodict_core__limits__ARRAY_VALUES { pub use sonodict_core::limits::ARRAY_VALUES; }
use sonodict_core__limits__ARRAY_VALUES::*;
mod sonodict_core__limits__ATOMS { pub use sonodict_core::limits::ATOMS; }
use sonodict_core__limits__ATOMS::*;
mod sonodict_core__limits__BANDS { pub use sonodict_core::limits::BANDS; }
use sonodict_core__limits__BANDS::*;
mod sonodict_core__limits__CHANNELS { pub use sonodict_core::limits::CHANNELS; }
use sonodict_core__limits__CHANNELS::*;
mod sonodict_core__limits__CLASSES { pub use sonodict_core::limits::CLASSES; }
use sonodict_core__limits__CLASSES::*;
mod sonodict_core__limits__HIGHEST_RATE_HZ { pub use sonodict_core::limits::HIGHEST_RATE_HZ; }
use sonodict_core__limits__HIGHEST_RATE_HZ::*;
mod sonodict_core__limits__LOWEST_RATE_HZ { pub use sonodict_core::limits::LOWEST_RATE_HZ; }
use sonodict_core__limits__LOWEST_RATE_HZ::*;
mod sonodict_core__limits__MODEL_BYTES { pub use sonodict_core::limits::MODEL_BYTES; }
use sonodict_core__limits__MODEL_BYTES::*;
mod sonodict_core__nalgebra { pub use sonodict_core::nalgebra; }
use sonodict_core__nalgebra::*;
mod sonodict_core__train { pub use sonodict_core::train; }
use sonodict_core__train::*;
mod sonodict_factorize__Clips { pub use sonodict_factorize::Clips; }
use sonodict_factorize__Clips::*;
mod sonodict_factorize__ClusteredNmf { pub use sonodict_factorize::ClusteredNmf; }
use sonodict_factorize__ClusteredNmf::*;
mod sonodict_factorize__ClusteredNmfModel { pub use sonodict_factorize::ClusteredNmfModel; }
use sonodict_factorize__ClusteredNmfModel::*;
mod sonodict_factorize__Context { pub use sonodict_factorize::Context; }
use sonodict_factorize__Context::*;
mod sonodict_factorize__ConvNmf { pub use sonodict_factorize::ConvNmf; }
use sonodict_factorize__ConvNmf::*;
mod sonodict_factorize__ConvNmfModel { pub use sonodict_factorize::ConvNmfModel; }
use sonodict_factorize__ConvNmfModel::*;
mod sonodict_factorize__DMatrix { pub use sonodict_factorize::DMatrix; }
use sonodict_factorize__DMatrix::*;
mod sonodict_factorize__ElasticNet { pub use sonodict_factorize::ElasticNet; }
use sonodict_factorize__ElasticNet::*;
mod sonodict_factorize__Error { pub use sonodict_factorize::Error; }
use sonodict_factorize__Error::*;
mod sonodict_factorize__Factorize { pub use sonodict_factorize::Factorize; }
use sonodict_factorize__Factorize::*;
mod sonodict_factorize__Factors { pub use sonodict_factorize::Factors; }
use sonodict_factorize__Factors::*;
mod sonodict_factorize__Featurizer { pub use sonodict_factorize::Featurizer; }
use sonodict_factorize__Featurizer::*;
mod sonodict_factorize__Fit { pub use sonodict_factorize::Fit; }
use sonodict_factorize__Fit::*;
mod sonodict_factorize__KMeans { pub use sonodict_factorize::KMeans; }
use sonodict_factorize__KMeans::*;
mod sonodict_factorize__KMeansModel { pub use sonodict_factorize::KMeansModel; }
use sonodict_factorize__KMeansModel::*;
mod sonodict_factorize__KernelNmf { pub use sonodict_factorize::KernelNmf; }
use sonodict_factorize__KernelNmf::*;
mod sonodict_factorize__KernelNmfModel { pub use sonodict_factorize::KernelNmfModel; }
use sonodict_factorize__KernelNmfModel::*;
mod sonodict_factorize__KernelPca { pub use sonodict_factorize::KernelPca; }
use sonodict_factorize__KernelPca::*;
mod sonodict_factorize__KernelPcaModel { pub use sonodict_factorize::KernelPcaModel; }
use sonodict_factorize__KernelPcaModel::*;
mod sonodict_factorize__Nmf { pub use sonodict_factorize::Nmf; }
use sonodict_factorize__Nmf::*;
mod sonodict_factorize__NmfModel { pub use sonodict_factorize::NmfModel; }
use sonodict_factorize__NmfModel::*;
mod sonodict_factorize__NmfStart { pub use sonodict_factorize::NmfStart; }
use sonodict_factorize__NmfStart::*;
mod sonodict_factorize__PatchDictionary { pub use sonodict_factorize::PatchDictionary; }
use sonodict_factorize__PatchDictionary::*;
mod sonodict_factorize__PatchDictionaryModel { pub use sonodict_factorize::PatchDictionaryModel; }
use sonodict_factorize__PatchDictionaryModel::*;
mod sonodict_factorize__Pca { pub use sonodict_factorize::Pca; }
use sonodict_factorize__Pca::*;
mod sonodict_factorize__PcaModel { pub use sonodict_factorize::PcaModel; }
use sonodict_factorize__PcaModel::*;
mod sonodict_factorize__Result { pub use sonodict_factorize::Result; }
use sonodict_factorize__Result::*;
mod sonodict_factorize__SparseCoder { pub use sonodict_factorize::SparseCoder; }
use sonodict_factorize__SparseCoder::*;
mod sonodict_factorize__SparseNmf { pub use sonodict_factorize::SparseNmf; }
use sonodict_factorize__SparseNmf::*;
mod sonodict_factorize__SparseNmfModel { pub use sonodict_factorize::SparseNmfModel; }
use sonodict_factorize__SparseNmfModel::*;
mod sonodict_factorize__SparsePca { pub use sonodict_factorize::SparsePca; }
use sonodict_factorize__SparsePca::*;
mod sonodict_factorize__SparseTrainer { pub use sonodict_factorize::SparseTrainer; }
use sonodict_factorize__SparseTrainer::*;
mod sonodict_factorize__Stage { pub use sonodict_factorize::Stage; }
use sonodict_factorize__Stage::*;
mod sonodict_factorize__Tucker2 { pub use sonodict_factorize::Tucker2; }
use sonodict_factorize__Tucker2::*;
mod sonodict_factorize__Tucker2Model { pub use sonodict_factorize::Tucker2Model; }
use sonodict_factorize__Tucker2Model::*;
mod sonodict_factorize__Tucker2Trainer { pub use sonodict_factorize::Tucker2Trainer; }
use sonodict_factorize__Tucker2Trainer::*;
#[cfg(feature = "audio")] mod sonodict_io__Audio { pub use sonodict_io::Audio; }
#[cfg(feature = "audio")] use sonodict_io__Audio::*;
#[cfg(feature = "audio")] mod sonodict_io__AudioReader { pub use sonodict_io::AudioReader; }
#[cfg(feature = "audio")] use sonodict_io__AudioReader::*;
mod sonodict_io__Cache { pub use sonodict_io::Cache; }
use sonodict_io__Cache::*;
mod sonodict_io__CacheKey { pub use sonodict_io::CacheKey; }
use sonodict_io__CacheKey::*;
mod sonodict_io__CheckpointFolder { pub use sonodict_io::CheckpointFolder; }
use sonodict_io__CheckpointFolder::*;
mod sonodict_io__Columns { pub use sonodict_io::Columns; }
use sonodict_io__Columns::*;
mod sonodict_io__Dataset { pub use sonodict_io::Dataset; }
use sonodict_io__Dataset::*;
mod sonodict_io__Entry { pub use sonodict_io::Entry; }
use sonodict_io__Entry::*;
mod sonodict_io__InputFile { pub use sonodict_io::InputFile; }
use sonodict_io__InputFile::*;
mod sonodict_io__Split { pub use sonodict_io::Split; }
use sonodict_io__Split::*;
mod sonodict_io__csv_cell { pub use sonodict_io::csv_cell; }
use sonodict_io__csv_cell::*;
mod sonodict_io__expand_inputs { pub use sonodict_io::expand_inputs; }
use sonodict_io__expand_inputs::*;
mod sonodict_io__model__FORMAT_VERSION { pub use sonodict_io::model::FORMAT_VERSION; }
use sonodict_io__model__FORMAT_VERSION::*;
mod sonodict_io__model__from_bytes { pub use sonodict_io::model::from_bytes; }
use sonodict_io__model__from_bytes::*;
mod sonodict_io__model__read { pub use sonodict_io::model::read; }
mod sonodict_io__model__to_bytes { pub use sonodict_io::model::to_bytes; }
use sonodict_io__model__to_bytes::*;
mod sonodict_io__model__write { pub use sonodict_io::model::write; }
mod sonodict_io__npy__ColumnWriter { pub use sonodict_io::npy::ColumnWriter; }
use sonodict_io__npy__ColumnWriter::*;
mod sonodict_io__npy__Header { pub use sonodict_io::npy::Header; }
use sonodict_io__npy__Header::*;
mod sonodict_io__npy__header { pub use sonodict_io::npy::header; }
use sonodict_io__npy__header::*;
mod sonodict_io__npy__is_npy { pub use sonodict_io::npy::is_npy; }
use sonodict_io__npy__is_npy::*;
mod sonodict_io__npy__read { pub use sonodict_io::npy::read; }
mod sonodict_io__npy__write { pub use sonodict_io::npy::write; }
mod sonodict_io__unique_stems { pub use sonodict_io::unique_stems; }
use sonodict_io__unique_stems::*;
mod sonodict_io__write_atomically { pub use sonodict_io::write_atomically; }
use sonodict_io__write_atomically::*;
mod sonodict_io__write_csv_row { pub use sonodict_io::write_csv_row; }
use sonodict_io__write_csv_row::*;
mod sonodict_linear__ClassScores { pub use sonodict_linear::ClassScores; }
use sonodict_linear__ClassScores::*;
mod sonodict_linear__Discriminant { pub use sonodict_linear::Discriminant; }
use sonodict_linear__Discriminant::*;
mod sonodict_linear__GaussianMixtures { pub use sonodict_linear::GaussianMixtures; }
use sonodict_linear__GaussianMixtures::*;
mod sonodict_linear__GaussianMixturesModel { pub use sonodict_linear::GaussianMixturesModel; }
use sonodict_linear__GaussianMixturesModel::*;
mod sonodict_linear__Lbfgs { pub use sonodict_linear::Lbfgs; }
use sonodict_linear__Lbfgs::*;
mod sonodict_linear__Logistic { pub use sonodict_linear::Logistic; }
use sonodict_linear__Logistic::*;
mod sonodict_linear__LogisticModel { pub use sonodict_linear::LogisticModel; }
use sonodict_linear__LogisticModel::*;
mod sonodict_linear__Objective { pub use sonodict_linear::Objective; }
use sonodict_linear__Objective::*;
mod sonodict_linear__PairedTest { pub use sonodict_linear::PairedTest; }
use sonodict_linear__PairedTest::*;
mod sonodict_linear__Scores { pub use sonodict_linear::Scores; }
use sonodict_linear__Scores::*;
mod sonodict_linear__Standardize { pub use sonodict_linear::Standardize; }
use sonodict_linear__Standardize::*;
mod sonodict_linear__StandardizeModel { pub use sonodict_linear::StandardizeModel; }
use sonodict_linear__StandardizeModel::*;
mod sonodict_linear__StandardizeTrainer { pub use sonodict_linear::StandardizeTrainer; }
use sonodict_linear__StandardizeTrainer::*;
mod sonodict_linear__Svm { pub use sonodict_linear::Svm; }
use sonodict_linear__Svm::*;
mod sonodict_linear__SvmModel { pub use sonodict_linear::SvmModel; }
use sonodict_linear__SvmModel::*;
mod sonodict_linear__calibration_error { pub use sonodict_linear::calibration_error; }
use sonodict_linear__calibration_error::*;
mod sonodict_supervised__Mlp { pub use sonodict_supervised::Mlp; }
use sonodict_supervised__Mlp::*;
mod sonodict_supervised__MlpModel { pub use sonodict_supervised::MlpModel; }
use sonodict_supervised__MlpModel::*;
mod sonodict_supervised__SupervisedNmf { pub use sonodict_supervised::SupervisedNmf; }
use sonodict_supervised__SupervisedNmf::*;
mod sonodict_supervised__SupervisedTucker2 { pub use sonodict_supervised::SupervisedTucker2; }
use sonodict_supervised__SupervisedTucker2::*;
mod sonodict_supervised__Tdl { pub use sonodict_supervised::Tdl; }
use sonodict_supervised__Tdl::*;
mod sonodict_supervised__TdlGradient { pub use sonodict_supervised::TdlGradient; }
use sonodict_supervised__TdlGradient::*;
mod sonodict_supervised__TdlTrainer { pub use sonodict_supervised::TdlTrainer; }
use sonodict_supervised__TdlTrainer::*;
mod sonodict_supervised__TdlUpdate { pub use sonodict_supervised::TdlUpdate; }
use sonodict_supervised__TdlUpdate::*;
mod sonodict_tfr__Compress { pub use sonodict_tfr::Compress; }
use sonodict_tfr__Compress::*;
mod sonodict_tfr__Compression { pub use sonodict_tfr::Compression; }
use sonodict_tfr__Compression::*;
mod sonodict_tfr__Cqt { pub use sonodict_tfr::Cqt; }
use sonodict_tfr__Cqt::*;
mod sonodict_tfr__CqtMode { pub use sonodict_tfr::CqtMode; }
use sonodict_tfr__CqtMode::*;
mod sonodict_tfr__Describe { pub use sonodict_tfr::Describe; }
use sonodict_tfr__Describe::*;
mod sonodict_tfr__Descriptor { pub use sonodict_tfr::Descriptor; }
use sonodict_tfr__Descriptor::*;
mod sonodict_tfr__DropSilence { pub use sonodict_tfr::DropSilence; }
use sonodict_tfr__DropSilence::*;
mod sonodict_tfr__HogSpd { pub use sonodict_tfr::HogSpd; }
use sonodict_tfr__HogSpd::*;
mod sonodict_tfr__Level { pub use sonodict_tfr::Level; }
use sonodict_tfr__Level::*;
mod sonodict_tfr__Mel { pub use sonodict_tfr::Mel; }
use sonodict_tfr__Mel::*;
mod sonodict_tfr__Mfcc { pub use sonodict_tfr::Mfcc; }
use sonodict_tfr__Mfcc::*;
mod sonodict_tfr__Patches { pub use sonodict_tfr::Patches; }
use sonodict_tfr__Patches::*;
mod sonodict_tfr__Plan { pub use sonodict_tfr::Plan; }
use sonodict_tfr__Plan::*;
mod sonodict_tfr__Resize { pub use sonodict_tfr::Resize; }
use sonodict_tfr__Resize::*;
mod sonodict_tfr__Segments { pub use sonodict_tfr::Segments; }
use sonodict_tfr__Segments::*;
mod sonodict_tfr__Slice { pub use sonodict_tfr::Slice; }
use sonodict_tfr__Slice::*;
mod sonodict_tfr__Stream { pub use sonodict_tfr::Stream; }
use sonodict_tfr__Stream::*;
mod sonodict_tfr__TimeScales { pub use sonodict_tfr::TimeScales; }
use sonodict_tfr__TimeScales::*;
mod sonodict_tfr__Weigh { pub use sonodict_tfr::Weigh; }
use sonodict_tfr__Weigh::*;
const _: () = { fn alias<'a>(it: Box<Scorer<'a>>) -> Box<dyn FnMut(&[&Recipe], &Split) -> Result<Vec<f64>> + 'a> { it } };
const _: () = { fn calls() -> [&'static str; 6] { <Sounds>::CLASSES } };
const _: () = { fn calls() -> [&'static str; 8] { <Bursts>::CLASSES } };
const _: () = { fn calls() -> impl Iterator<Item = &'static str> { <Recipe>::names() } };
const _: () = { fn calls(a0: &Dataset) -> Result<Corpus> { <Corpus>::from_dataset(a0) } };
const _: () = { fn calls(a0: &Dataset, a1: &Reading, a2: &Context) -> Result<Inspection> { <Inspection>::of(a0, a1, a2) } };
#[cfg(feature = "plot")] const _: () = { fn calls(a0: &Evaluation, a1: &Corpus, a2: &str, a3: &Context) -> Result<String> { html(a0, a1, a2, a3) } };
#[cfg(feature = "plot")] const _: () = { fn calls(a0: &Model, a1: &Input, a2: &Context) -> Result<String> { svg(a0, a1, a2) } };
const _: () = { fn calls(a0: &State, a1: &Registry) -> Result<Model> { <Model>::from_state(a0, a1) } };
const _: () = { fn calls(a0: &Targets, a1: usize, a2: &Context) -> Result<Vec<Split>> { stratified_folds(a0, a1, a2) } };
#[cfg(feature = "plot")] const _: () = { fn calls(a0: &[Chart], a1: usize) -> String { <Chart>::panels(a0, a1) } };
const _: () = { fn calls(a0: &str) -> Result<Recipe> { <Recipe>::from_toml(a0) } };
const _: () = { fn calls(a0: &str) -> Result<Recipe> { <Recipe>::named(a0) } };
#[cfg(feature = "plot")] const _: () = { fn calls(a0: &str, a1: &str) -> Chart { <Chart>::new(a0, a1) } };
#[cfg(feature = "plot")] const _: () = { fn calls(a0: DMatrixView<'_, f32>) -> Result<Vec<u8>> { spectrogram_png(a0) } };
const _: () = { fn calls(a0: FittedPipeline, a1: Vec<String>, a2: &Clips, a3: Option<FrontEnd>) -> Result<Model> { <Model>::new(a0, a1, a2, a3) } };
const _: () = { fn calls(a0: FrontEnd, a1: Reading) -> Result<Reader> { <Reader>::new(a0, a1) } };
const _: () = { fn calls(a0: Vec<(String, Evaluation)>) -> Result<Vec<Standing>> { <Standing>::rank(a0) } };
const _: () = { fn calls(a0: Vec<Input>, a1: &[impl AsRef<str>]) -> Result<Corpus> { <Corpus>::new(a0, a1) } };
const _: () = { fn calls(a0: Vec<f32>, a1: u32) -> Input { <Input>::samples(a0, a1) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> Result<Corpus> { <Corpus>::open(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> Result<Model> { <Model>::load(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> Result<Recipe> { <Recipe>::open(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: &Registry) -> Result<Model> { <Model>::load_with(a0, a1) } };
const _: () = { fn calls(a0: impl Into<FrontEnd>, a1: Pipeline) -> System { <System>::new(a0, a1) } };
const _: () = { fn calls(this: Augment, a1: f64) -> Augment { <Augment>::gain_db(this, a1) } };
const _: () = { fn calls(this: Augment, a1: f64) -> Augment { <Augment>::mixing(this, a1) } };
const _: () = { fn calls(this: Augment, a1: f64) -> Augment { <Augment>::time_shift(this, a1) } };
const _: () = { fn calls(this: Augment, a1: usize) -> Augment { <Augment>::band_shift(this, a1) } };
const _: () = { fn calls(this: Augment, a1: usize) -> Augment { <Augment>::copies(this, a1) } };
const _: () = { fn calls(this: Bursts, a1: f64) -> Bursts { <Bursts>::jitter_seconds(this, a1) } };
const _: () = { fn calls(this: Bursts, a1: f64) -> Bursts { <Bursts>::noise(this, a1) } };
const _: () = { fn calls(this: Bursts, a1: usize) -> Bursts { <Bursts>::clips_per_class(this, a1) } };
#[cfg(feature = "plot")] const _: () = { fn calls(this: Chart) -> Chart { <Chart>::logarithmic(this) } };
#[cfg(feature = "plot")] const _: () = { fn calls(this: Chart, a1: &str, a2: impl IntoIterator<Item = (f64, f64)>) -> Chart { <Chart>::line(this, a1, a2) } };
#[cfg(feature = "plot")] const _: () = { fn calls(this: Chart, a1: &str, a2: impl IntoIterator<Item = (f64, f64, f64)>) -> Chart { <Chart>::line_with_spread(this, a1, a2) } };
#[cfg(feature = "plot")] const _: () = { fn calls(this: Chart, a1: f64) -> Chart { <Chart>::including(this, a1) } };
#[cfg(feature = "plot")] const _: () = { fn calls(this: Chart, a1: u16, a2: u16) -> Chart { <Chart>::size(this, a1, a2) } };
const _: () = { fn calls(this: Corpus, a1: &[impl AsRef<str>]) -> Result<Corpus> { <Corpus>::with_groups(this, a1) } };
const _: () = { fn calls(this: Corpus, a1: Corpus) -> Result<Corpus> { <Corpus>::with_test(this, a1) } };
const _: () = { fn calls(this: Corpus, a1: Reading) -> Corpus { <Corpus>::with_reading(this, a1) } };
const _: () = { fn calls(this: Corpus, a1: Vec<Split>) -> Result<Corpus> { <Corpus>::with_splits(this, a1) } };
const _: () = { fn calls(this: Corpus, a1: usize) -> Corpus { <Corpus>::with_folds(this, a1) } };
const _: () = { fn calls(this: Detection, a1: Option<f64>) -> Detection { <Detection>::step_seconds(this, a1) } };
const _: () = { fn calls(this: Detection, a1: Option<f64>) -> Detection { <Detection>::window_seconds(this, a1) } };
const _: () = { fn calls(this: Detection, a1: f64) -> Detection { <Detection>::silence_db(this, a1) } };
const _: () = { fn calls(this: Detection, a1: f64) -> Detection { <Detection>::threshold(this, a1) } };
const _: () = { fn calls(this: Model, a1: Reading) -> Model { <Model>::with_reading(this, a1) } };
const _: () = { fn calls(this: Predictor) -> Result<Prediction> { <Predictor>::finish(this) } };
const _: () = { fn calls(this: Reading, a1: Option<Cache>) -> Reading { <Reading>::cache(this, a1) } };
const _: () = { fn calls(this: Reading, a1: Option<f64>) -> Reading { <Reading>::frame_seconds(this, a1) } };
const _: () = { fn calls(this: Reading, a1: Option<usize>) -> Reading { <Reading>::channel(this, a1) } };
const _: () = { fn calls(this: Sounds, a1: f64) -> Sounds { <Sounds>::noise(this, a1) } };
const _: () = { fn calls(this: Sounds, a1: f64) -> Sounds { <Sounds>::seconds(this, a1) } };
const _: () = { fn calls(this: Sounds, a1: u32) -> Sounds { <Sounds>::rate_hz(this, a1) } };
const _: () = { fn calls(this: Sounds, a1: usize) -> Sounds { <Sounds>::clips_per_class(this, a1) } };
const _: () = { fn calls(this: Tuning, a1: f64) -> Tuning { <Tuning>::budget_seconds(this, a1) } };
const _: () = { fn calls(this: Tuning, a1: usize) -> Tuning { <Tuning>::inner_folds(this, a1) } };
const _: () = { fn calls(this: Tuning, a1: usize) -> Tuning { <Tuning>::trials(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this FittedPipeline<T>) -> &'this [StepTrace] { <FittedPipeline<T>>::traces(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this FittedPipeline<T>, a1: &Clips<T>) -> Result<DMatrix<T>> { <FittedPipeline<T>>::probabilities(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this FittedPipeline<T>, a1: &Clips<T>) -> Result<Vec<usize>> { <FittedPipeline<T>>::predict(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this FittedPipeline<T>, a1: &Clips<T>, a2: usize) -> Result<Vec<Evidence<T>>> { <FittedPipeline<T>>::evidence(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Recipe) -> Result<Pipeline<T>> { <Recipe>::pipeline::<T>(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Recipe, a1: DMatrix<T>, a2: Option<DMatrix<T>>, a3: &Context) -> Result<Factorization<T>> { <Recipe>::factorize::<T>(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Bursts, a1: u64) -> Result<impl Source<f32>> { <Bursts>::source(this, a1) } };
#[cfg(feature = "plot")] const _: () = { fn calls<'this>(this: &'this Chart) -> String { <Chart>::svg(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> &'this Targets { <Corpus>::targets(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> &'this [Input] { <Corpus>::inputs(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> &'this [String] { <Corpus>::classes(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> &'this [String] { <Corpus>::names(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> bool { <Corpus>::is_empty(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus) -> usize { <Corpus>::len(this) } };
const _: () = { fn calls<'this>(this: &'this Corpus, a1: &Context) -> Result<Vec<Split>> { <Corpus>::splits(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Corpus, a1: &FrontEnd, a2: &Context) -> Result<std::sync::Arc<dyn Source<f32>>> { <Corpus>::clips(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Evaluation) -> &'this Model { <Evaluation>::model(this) } };
const _: () = { fn calls<'this>(this: &'this FrontEnd) -> Result<Axes> { <FrontEnd>::axes(this) } };
const _: () = { fn calls<'this>(this: &'this Model) -> &'this FittedPipeline { <Model>::pipeline(this) } };
const _: () = { fn calls<'this>(this: &'this Model) -> &'this [String] { <Model>::classes(this) } };
const _: () = { fn calls<'this>(this: &'this Model) -> Option<&'this FrontEnd> { <Model>::front_end(this) } };
const _: () = { fn calls<'this>(this: &'this Model) -> Option<&'this str> { <Model>::recipe(this) } };
const _: () = { fn calls<'this>(this: &'this Model) -> Result<State> { <Model>::to_state(this) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: &Clips) -> Result<Vec<Evidence>> { <Model>::evidence(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: &Input, a2: &Context) -> Result<Clips> { <Model>::spectrogram(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: &Input, a2: &Context) -> Result<Prediction> { <Model>::predict(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: &Input, a2: &Context) -> Result<Vec<f32>> { <Model>::features(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: &Input, a2: &Detection, a3: &Context) -> Result<Vec<Event>> { <Model>::detect(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: impl AsRef<std::path::Path>) -> Result<()> { <Model>::save(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Model, a1: u32) -> Result<Predictor> { <Model>::predictor(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Predictor) -> Result<Option<Prediction>> { <Predictor>::latest(this) } };
const _: () = { fn calls<'this>(this: &'this Reader, a1: &Input, a2: &Context) -> Result<Clips> { <Reader>::spectrogram(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Reader, a1: &Input, a2: &Context, a3: &mut dyn FnMut(&DMatrix<f32>) -> Result<()>) -> Result<()> { <Reader>::for_each_block(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Recipe) -> &'this str { <Recipe>::description(this) } };
const _: () = { fn calls<'this>(this: &'this Recipe) -> Result<FrontEnd> { <Recipe>::front_end(this) } };
const _: () = { fn calls<'this>(this: &'this Recipe) -> Result<Recipe> { <Recipe>::factorization(this) } };
const _: () = { fn calls<'this>(this: &'this Recipe) -> String { <Recipe>::to_toml(this) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &Corpus) -> Result<Recipe> { <Recipe>::adapted(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &Corpus) -> Result<System> { <Recipe>::system(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &Corpus, a2: &Context) -> Result<Evaluation> { <Recipe>::evaluate(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &Corpus, a2: &Context) -> Result<Model> { <Recipe>::train(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &str) -> bool { <Recipe>::has_key(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Recipe, a1: &str, a2: &str) -> Result<Recipe> { <Recipe>::set(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Sounds, a1: u64) -> Result<Corpus> { <Sounds>::corpus(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Sounds, a1: usize, a2: u64) -> Result<Vec<f32>> { <Sounds>::samples(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this System, a1: &Corpus, a2: &Context) -> Result<Evaluation> { <System>::evaluate(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this System, a1: &Corpus, a2: &Context) -> Result<Model> { <System>::train(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this System, a1: &Corpus, a2: &[usize], a3: &Context) -> Result<Vec<Evaluation>> { <System>::learning_curve(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Trial) -> f64 { <Trial>::mean_macro_f1(this) } };
const _: () = { fn calls<'this>(this: &'this Tuning, a1: &Recipe, a2: &Corpus, a3: &Context) -> Result<Evaluation> { <Tuning>::evaluate(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Tuning, a1: &Recipe, a2: &Corpus, a3: &Context) -> Result<Tuned> { <Tuning>::tune(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Tuning, a1: &Recipe, a2: &Targets, a3: &[usize], a4: &Context, a5: &mut Scorer<'_>) -> Result<Tuned> { <Tuning>::search(this, a1, a2, a3, a4, a5) } };
const _: () = { fn calls<'this>(this: &'this mut Corpus, a1: &FrontEnd, a2: &Context) -> Result<Vec<Error>> { <Corpus>::skip_unreadable(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this mut Predictor, a1: &[f32]) -> Result<()> { <Predictor>::push(this, a1) } };
const _: () = { fn calls<F>(a0: F) -> ClassWise<F> { <ClassWise<F>>::new(a0) } };
const _: () = { fn calls<T: Real, F: Fit<T, Model: Classifier<T> + 'static> + 'static>(this: Pipeline<T>, a1: F) -> Pipeline<T> { <Pipeline<T>>::classifier::<F>(this, a1) } };
const _: () = { fn calls<T: Real, F: Fit<T, Model: Featurizer<T> + 'static> + 'static>(this: Pipeline<T>, a1: F) -> Pipeline<T> { <Pipeline<T>>::learned_featurizer::<F>(this, a1) } };
const _: () = { fn calls<T: Real, F: Fit<T, Model: Stage<T> + 'static> + 'static>(this: Pipeline<T>, a1: F) -> Pipeline<T> { <Pipeline<T>>::learned_stage::<F>(this, a1) } };
const _: () = { fn calls<T: Real>() -> Pipeline<T> { <Pipeline<T>>::new() } };
const _: () = { fn calls<T: Real>() -> Registry<T> { registry::<T>() } };
const _: () = { fn calls<T: Real>(a0: &State, a1: &Registry<T>) -> Result<FittedPipeline<T>> { <FittedPipeline<T>>::restore(a0, a1) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: Augment) -> Pipeline<T> { <Pipeline<T>>::augment(this, a1) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: Fusion, a2: Vec<(f64, Pipeline<T>)>) -> Pipeline<T> { <Pipeline<T>>::fuse(this, a1, a2) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: Pipeline<T>) -> Pipeline<T> { <Pipeline<T>>::then(this, a1) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: Pipeline<T>, a2: usize) -> Pipeline<T> { <Pipeline<T>>::calibrated(this, a1, a2) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: Vec<Pipeline<T>>) -> Pipeline<T> { <Pipeline<T>>::join(this, a1) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: impl Featurizer<T> + 'static) -> Pipeline<T> { <Pipeline<T>>::featurizer(this, a1) } };
const _: () = { fn calls<T: Real>(this: Pipeline<T>, a1: impl Stage<T> + 'static) -> Pipeline<T> { <Pipeline<T>>::stage(this, a1) } };
const _: () = { fn defaults(it: Evidence) -> Evidence<f32> { it } };
const _: () = { fn defaults(it: Factorization) -> Factorization<f32> { it } };
const _: () = { fn defaults(it: FittedPipeline) -> FittedPipeline<f32> { it } };
const _: () = { fn defaults(it: Pipeline) -> Pipeline<f32> { it } };
const _: () = { fn implements(it: Answer) -> impl Clone { it } };
const _: () = { fn implements(it: Answer) -> impl Send { it } };
const _: () = { fn implements(it: Answer) -> impl Sync { it } };
const _: () = { fn implements(it: Answer) -> impl Unpin { it } };
const _: () = { fn implements(it: Answer) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Answer) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Augment) -> impl Clone { it } };
const _: () = { fn implements(it: Augment) -> impl Default { it } };
const _: () = { fn implements(it: Augment) -> impl PartialEq { it } };
const _: () = { fn implements(it: Augment) -> impl Send { it } };
const _: () = { fn implements(it: Augment) -> impl Sync { it } };
const _: () = { fn implements(it: Augment) -> impl Unpin { it } };
const _: () = { fn implements(it: Augment) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Augment) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Bursts) -> impl Clone { it } };
const _: () = { fn implements(it: Bursts) -> impl Default { it } };
const _: () = { fn implements(it: Bursts) -> impl PartialEq { it } };
const _: () = { fn implements(it: Bursts) -> impl Send { it } };
const _: () = { fn implements(it: Bursts) -> impl Sync { it } };
const _: () = { fn implements(it: Bursts) -> impl Unpin { it } };
const _: () = { fn implements(it: Bursts) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Bursts) -> impl std::fmt::Debug { it } };
#[cfg(feature = "plot")] const _: () = { fn implements(it: Chart) -> impl Clone { it } };
#[cfg(feature = "plot")] const _: () = { fn implements(it: Chart) -> impl Send { it } };
#[cfg(feature = "plot")] const _: () = { fn implements(it: Chart) -> impl Sync { it } };
#[cfg(feature = "plot")] const _: () = { fn implements(it: Chart) -> impl Unpin { it } };
#[cfg(feature = "plot")] const _: () = { fn implements(it: Chart) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Corpus) -> impl Send { it } };
const _: () = { fn implements(it: Corpus) -> impl Sync { it } };
const _: () = { fn implements(it: Corpus) -> impl Unpin { it } };
const _: () = { fn implements(it: Detection) -> impl Clone { it } };
const _: () = { fn implements(it: Detection) -> impl Default { it } };
const _: () = { fn implements(it: Detection) -> impl PartialEq { it } };
const _: () = { fn implements(it: Detection) -> impl Send { it } };
const _: () = { fn implements(it: Detection) -> impl Sync { it } };
const _: () = { fn implements(it: Detection) -> impl Unpin { it } };
const _: () = { fn implements(it: Detection) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Detection) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Evaluation) -> impl Clone { it } };
const _: () = { fn implements(it: Evaluation) -> impl Send { it } };
const _: () = { fn implements(it: Evaluation) -> impl Sync { it } };
const _: () = { fn implements(it: Evaluation) -> impl Unpin { it } };
const _: () = { fn implements(it: Evaluation) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Evaluation) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Event) -> impl Clone { it } };
const _: () = { fn implements(it: Event) -> impl PartialEq { it } };
const _: () = { fn implements(it: Event) -> impl Send { it } };
const _: () = { fn implements(it: Event) -> impl Sync { it } };
const _: () = { fn implements(it: Event) -> impl Unpin { it } };
const _: () = { fn implements(it: Event) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Event) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: FoldScores) -> impl Clone { it } };
const _: () = { fn implements(it: FoldScores) -> impl Send { it } };
const _: () = { fn implements(it: FoldScores) -> impl Sync { it } };
const _: () = { fn implements(it: FoldScores) -> impl Unpin { it } };
const _: () = { fn implements(it: FoldScores) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: FoldScores) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: FrontEnd) -> impl Clone { it } };
const _: () = { fn implements(it: FrontEnd) -> impl Default { it } };
const _: () = { fn implements(it: FrontEnd) -> impl From<Cqt> { it } };
const _: () = { fn implements(it: FrontEnd) -> impl From<Mel> { it } };
const _: () = { fn implements(it: FrontEnd) -> impl PartialEq { it } };
const _: () = { fn implements(it: FrontEnd) -> impl Send { it } };
const _: () = { fn implements(it: FrontEnd) -> impl Sync { it } };
const _: () = { fn implements(it: FrontEnd) -> impl Unpin { it } };
const _: () = { fn implements(it: FrontEnd) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: FrontEnd) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Fusion) -> impl Clone { it } };
const _: () = { fn implements(it: Fusion) -> impl Copy { it } };
const _: () = { fn implements(it: Fusion) -> impl Default { it } };
const _: () = { fn implements(it: Fusion) -> impl Eq { it } };
const _: () = { fn implements(it: Fusion) -> impl PartialEq { it } };
const _: () = { fn implements(it: Fusion) -> impl Send { it } };
const _: () = { fn implements(it: Fusion) -> impl Sync { it } };
const _: () = { fn implements(it: Fusion) -> impl Unpin { it } };
const _: () = { fn implements(it: Fusion) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Fusion) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Input) -> impl Clone { it } };
const _: () = { fn implements(it: Input) -> impl From<&'static std::path::Path> { it } };
const _: () = { fn implements(it: Input) -> impl From<&'static str> { it } };
const _: () = { fn implements(it: Input) -> impl From<std::path::PathBuf> { it } };
const _: () = { fn implements(it: Input) -> impl PartialEq { it } };
const _: () = { fn implements(it: Input) -> impl Send { it } };
const _: () = { fn implements(it: Input) -> impl Sync { it } };
const _: () = { fn implements(it: Input) -> impl Unpin { it } };
const _: () = { fn implements(it: Input) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Inspection) -> impl Clone { it } };
const _: () = { fn implements(it: Inspection) -> impl Default { it } };
const _: () = { fn implements(it: Inspection) -> impl PartialEq { it } };
const _: () = { fn implements(it: Inspection) -> impl Send { it } };
const _: () = { fn implements(it: Inspection) -> impl Sync { it } };
const _: () = { fn implements(it: Inspection) -> impl Unpin { it } };
const _: () = { fn implements(it: Inspection) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Inspection) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Model) -> impl Clone { it } };
const _: () = { fn implements(it: Model) -> impl Send { it } };
const _: () = { fn implements(it: Model) -> impl Sync { it } };
const _: () = { fn implements(it: Model) -> impl Unpin { it } };
const _: () = { fn implements(it: Model) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Prediction) -> impl Clone { it } };
const _: () = { fn implements(it: Prediction) -> impl PartialEq { it } };
const _: () = { fn implements(it: Prediction) -> impl Send { it } };
const _: () = { fn implements(it: Prediction) -> impl Sync { it } };
const _: () = { fn implements(it: Prediction) -> impl Unpin { it } };
const _: () = { fn implements(it: Prediction) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Prediction) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Predictor) -> impl Send { it } };
const _: () = { fn implements(it: Predictor) -> impl Sync { it } };
const _: () = { fn implements(it: Predictor) -> impl Unpin { it } };
const _: () = { fn implements(it: Reader) -> impl Clone { it } };
const _: () = { fn implements(it: Reader) -> impl Send { it } };
const _: () = { fn implements(it: Reader) -> impl Sync { it } };
const _: () = { fn implements(it: Reader) -> impl Unpin { it } };
const _: () = { fn implements(it: Reading) -> impl Clone { it } };
const _: () = { fn implements(it: Reading) -> impl Default { it } };
const _: () = { fn implements(it: Reading) -> impl Send { it } };
const _: () = { fn implements(it: Reading) -> impl Sync { it } };
const _: () = { fn implements(it: Reading) -> impl Unpin { it } };
const _: () = { fn implements(it: Reading) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Recipe) -> impl Clone { it } };
const _: () = { fn implements(it: Recipe) -> impl From<FrontEnd> { it } };
const _: () = { fn implements(it: Recipe) -> impl PartialEq { it } };
const _: () = { fn implements(it: Recipe) -> impl Send { it } };
const _: () = { fn implements(it: Recipe) -> impl Sync { it } };
const _: () = { fn implements(it: Recipe) -> impl Unpin { it } };
const _: () = { fn implements(it: Recipe) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Sounds) -> impl Clone { it } };
const _: () = { fn implements(it: Sounds) -> impl Default { it } };
const _: () = { fn implements(it: Sounds) -> impl PartialEq { it } };
const _: () = { fn implements(it: Sounds) -> impl Send { it } };
const _: () = { fn implements(it: Sounds) -> impl Sync { it } };
const _: () = { fn implements(it: Sounds) -> impl Unpin { it } };
const _: () = { fn implements(it: Sounds) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Sounds) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Standing) -> impl Clone { it } };
const _: () = { fn implements(it: Standing) -> impl Send { it } };
const _: () = { fn implements(it: Standing) -> impl Sync { it } };
const _: () = { fn implements(it: Standing) -> impl Unpin { it } };
const _: () = { fn implements(it: Standing) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Standing) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: StepTrace) -> impl Clone { it } };
const _: () = { fn implements(it: StepTrace) -> impl PartialEq { it } };
const _: () = { fn implements(it: StepTrace) -> impl Send { it } };
const _: () = { fn implements(it: StepTrace) -> impl Sync { it } };
const _: () = { fn implements(it: StepTrace) -> impl Unpin { it } };
const _: () = { fn implements(it: StepTrace) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: StepTrace) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: System) -> impl Clone { it } };
const _: () = { fn implements(it: System) -> impl Send { it } };
const _: () = { fn implements(it: System) -> impl Sync { it } };
const _: () = { fn implements(it: System) -> impl Unpin { it } };
const _: () = { fn implements(it: Trial) -> impl Clone { it } };
const _: () = { fn implements(it: Trial) -> impl Send { it } };
const _: () = { fn implements(it: Trial) -> impl Sync { it } };
const _: () = { fn implements(it: Trial) -> impl Unpin { it } };
const _: () = { fn implements(it: Trial) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Tuned) -> impl Clone { it } };
const _: () = { fn implements(it: Tuned) -> impl Send { it } };
const _: () = { fn implements(it: Tuned) -> impl Sync { it } };
const _: () = { fn implements(it: Tuned) -> impl Unpin { it } };
const _: () = { fn implements(it: Tuned) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Tuning) -> impl Clone { it } };
const _: () = { fn implements(it: Tuning) -> impl Default { it } };
const _: () = { fn implements(it: Tuning) -> impl PartialEq { it } };
const _: () = { fn implements(it: Tuning) -> impl Send { it } };
const _: () = { fn implements(it: Tuning) -> impl Sync { it } };
const _: () = { fn implements(it: Tuning) -> impl Unpin { it } };
const _: () = { fn implements(it: Tuning) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Tuning) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<'de>(it: Augment) -> impl serde::Deserialize<'de> where Augment: Default { it } };
const _: () = { fn implements<'de>(it: Bursts) -> impl serde::Deserialize<'de> where Bursts: Default { it } };
const _: () = { fn implements<'de>(it: Detection) -> impl serde::Deserialize<'de> where Detection: Default { it } };
const _: () = { fn implements<'de>(it: FrontEnd) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Fusion) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Sounds) -> impl serde::Deserialize<'de> where Sounds: Default { it } };
const _: () = { fn implements<'de>(it: StepTrace) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Tuning) -> impl serde::Deserialize<'de> where Tuning: Default { it } };
const _: () = { fn implements<F: Clone>(it: ClassWise<F>) -> impl Clone { it } };
const _: () = { fn implements<F: std::fmt::Debug>(it: ClassWise<F>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<F>(it: ClassWise<F>) -> impl Send where F: Send { it } };
const _: () = { fn implements<F>(it: ClassWise<F>) -> impl Sync where F: Sync { it } };
const _: () = { fn implements<F>(it: ClassWise<F>) -> impl Unpin where F: Unpin { it } };
const _: () = { fn implements<T: Clone>(it: Evidence<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Factorization<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: FittedPipeline<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Pipeline<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Real, F: Factorize<T>>(it: ClassWise<F>) -> impl Fit<T, Model = F::Model> { it } };
const _: () = { fn implements<T: Real>(it: FittedPipeline<T>) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: FittedPipeline<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: FittedPipeline<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Pipeline<T>) -> impl Default { it } };
const _: () = { fn implements<T: Real>(it: Pipeline<T>) -> impl Fit<T, Model = FittedPipeline<T>> { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Evidence<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Factorization<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: Evidence<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Evidence<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Evidence<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: Factorization<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Factorization<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Factorization<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: FittedPipeline<T>) -> impl Send { it } };
const _: () = { fn implements<T>(it: FittedPipeline<T>) -> impl Sync { it } };
const _: () = { fn implements<T>(it: FittedPipeline<T>) -> impl Unpin { it } };
const _: () = { fn implements<T>(it: Pipeline<T>) -> impl Send { it } };
const _: () = { fn implements<T>(it: Pipeline<T>) -> impl Sync { it } };
const _: () = { fn implements<T>(it: Pipeline<T>) -> impl Unpin { it } };
const _: () = { fn shape(it: &Answer) { match it { Answer { path, label, predicted, confidence, fold, clip, .. } => { let _: *const String = path; let _: *const String = label; let _: *const String = predicted; let _: *const f64 = confidence; let _: *const String = fold; let _: *const usize = clip; } } } };
const _: () = { fn shape(it: &Augment) { match it { Augment { copies, gain_db, time_shift, band_shift, mixing, .. } => { let _: *const usize = copies; let _: *const f64 = gain_db; let _: *const f64 = time_shift; let _: *const usize = band_shift; let _: *const f64 = mixing; } } } };
const _: () = { fn shape(it: &Bursts) { match it { Bursts { clips_per_class, noise, jitter_seconds, .. } => { let _: *const usize = clips_per_class; let _: *const f64 = noise; let _: *const f64 = jitter_seconds; } } } };
#[cfg(feature = "plot")] const _: () = { fn shape(it: &Chart) { match it { Chart { .. } => { } } } };
const _: () = { fn shape(it: &Corpus) { match it { Corpus { .. } => { } } } };
const _: () = { fn shape(it: &Detection) { match it { Detection { window_seconds, step_seconds, threshold, silence_db, .. } => { let _: *const Option<f64> = window_seconds; let _: *const Option<f64> = step_seconds; let _: *const f64 = threshold; let _: *const f64 = silence_db; } } } };
const _: () = { fn shape(it: &Evaluation) { match it { Evaluation { accuracy, macro_f1, balanced_accuracy, calibration_error, seconds, classes, pooled, folds, predictions, .. } => { let _: *const f64 = accuracy; let _: *const f64 = macro_f1; let _: *const f64 = balanced_accuracy; let _: *const f64 = calibration_error; let _: *const f64 = seconds; let _: *const Vec<String> = classes; let _: *const Scores = pooled; let _: *const Vec<FoldScores> = folds; let _: *const Vec<Answer> = predictions; } } } };
const _: () = { fn shape(it: &Event) { match it { Event { onset_seconds, offset_seconds, label, confidence, .. } => { let _: *const f64 = onset_seconds; let _: *const f64 = offset_seconds; let _: *const String = label; let _: *const f32 = confidence; } } } };
const _: () = { fn shape(it: &FoldScores) { match it { FoldScores { fold, accuracy, macro_f1, balanced_accuracy, train_clips, test_clips, traces, .. } => { let _: *const String = fold; let _: *const f64 = accuracy; let _: *const f64 = macro_f1; let _: *const f64 = balanced_accuracy; let _: *const usize = train_clips; let _: *const usize = test_clips; let _: *const Vec<StepTrace> = traces; } } } };
const _: () = { fn shape(it: &FrontEnd) { match it { FrontEnd::Cqt(field_0) => { let _: *const Cqt = field_0; } FrontEnd::Mel(field_0) => { let _: *const Mel = field_0; } _ => {} } } };
const _: () = { fn shape(it: &Fusion) { match it { Fusion::Product => {} Fusion::Mean => {} _ => {} } } };
const _: () = { fn shape(it: &Input) { match it { Input::File(field_0) => { let _: *const std::path::PathBuf = field_0; } Input::Samples { samples, rate_hz, .. } => { let _: *const Vec<f32> = samples; let _: *const u32 = rate_hz; } Input::Spectrogram(field_0) => { let _: *const DMatrix<f32> = field_0; } _ => {} } } };
const _: () = { fn shape(it: &Inspection) { match it { Inspection { clips, classes, folds, official_folds, groups, missing, unreadable, unlisted, silent, clips_by_class, clips_by_rate_hz, clips_by_channels, clips_by_bands, shortest_seconds, median_seconds, longest_seconds, total_seconds, bad_files, warnings, .. } => { let _: *const usize = clips; let _: *const usize = classes; let _: *const usize = folds; let _: *const bool = official_folds; let _: *const usize = groups; let _: *const usize = missing; let _: *const usize = unreadable; let _: *const usize = unlisted; let _: *const usize = silent; let _: *const std::collections::BTreeMap<String, usize> = clips_by_class; let _: *const std::collections::BTreeMap<u32, usize> = clips_by_rate_hz; let _: *const std::collections::BTreeMap<usize, usize> = clips_by_channels; let _: *const std::collections::BTreeMap<usize, usize> = clips_by_bands; let _: *const Option<f64> = shortest_seconds; let _: *const Option<f64> = median_seconds; let _: *const Option<f64> = longest_seconds; let _: *const f64 = total_seconds; let _: *const Vec<String> = bad_files; let _: *const Vec<String> = warnings; } } } };
const _: () = { fn shape(it: &Model) { match it { Model { .. } => { } } } };
const _: () = { fn shape(it: &Prediction) { match it { Prediction { label, confidence, probabilities, .. } => { let _: *const String = label; let _: *const f32 = confidence; let _: *const Vec<f32> = probabilities; } } } };
const _: () = { fn shape(it: &Predictor) { match it { Predictor { .. } => { } } } };
const _: () = { fn shape(it: &Reader) { match it { Reader { .. } => { } } } };
const _: () = { fn shape(it: &Reading) { match it { Reading { channel, frame_seconds, cache, .. } => { let _: *const Option<usize> = channel; let _: *const Option<f64> = frame_seconds; let _: *const Option<Cache> = cache; } } } };
const _: () = { fn shape(it: &Recipe) { match it { Recipe { .. } => { } } } };
const _: () = { fn shape(it: &Sounds) { match it { Sounds { clips_per_class, seconds, rate_hz, noise, .. } => { let _: *const usize = clips_per_class; let _: *const f64 = seconds; let _: *const u32 = rate_hz; let _: *const f64 = noise; } } } };
const _: () = { fn shape(it: &Standing) { match it { Standing { recipe, against_best, evaluation, .. } => { let _: *const String = recipe; let _: *const Option<PairedTest> = against_best; let _: *const Evaluation = evaluation; } } } };
const _: () = { fn shape(it: &StepTrace) { match it { StepTrace { step, trace, .. } => { let _: *const String = step; let _: *const Trace = trace; } } } };
const _: () = { fn shape(it: &System) { match it { System { .. } => { } } } };
const _: () = { fn shape(it: &Trial) { match it { Trial { changes, recipe, macro_f1, .. } => { let _: *const Vec<String> = changes; let _: *const Recipe = recipe; let _: *const Vec<f64> = macro_f1; } } } };
const _: () = { fn shape(it: &Tuned) { match it { Tuned { recipe, trials, .. } => { let _: *const Recipe = recipe; let _: *const Vec<Trial> = trials; } } } };
const _: () = { fn shape(it: &Tuning) { match it { Tuning { trials, inner_folds, budget_seconds, .. } => { let _: *const usize = trials; let _: *const usize = inner_folds; let _: *const f64 = budget_seconds; } } } };
const _: () = { fn shape<F>(it: &ClassWise<F>) { match it { ClassWise { .. } => { } } } };
const _: () = { fn shape<T>(it: &Evidence<T>) { match it { Evidence { atoms, axes, activations, effects, .. } => { let _: *const DMatrix<T> = atoms; let _: *const Axes = axes; let _: *const DMatrix<T> = activations; let _: *const DMatrix<f64> = effects; } } } };
const _: () = { fn shape<T>(it: &Factorization<T>) { match it { Factorization { dictionary, activations, trace, .. } => { let _: *const Option<DMatrix<T>> = dictionary; let _: *const DMatrix<T> = activations; let _: *const Trace = trace; } } } };
const _: () = { fn shape<T>(it: &FittedPipeline<T>) { match it { FittedPipeline { .. } => { } } } };
const _: () = { fn shape<T>(it: &Pipeline<T>) { match it { Pipeline { .. } => { } } } };
const _: () = { const VALUE: u32 = HIGHEST_RATE_HZ; };
const _: () = { const VALUE: u32 = LOWEST_RATE_HZ; };
const _: () = { const VALUE: u64 = ARRAY_VALUES; };
const _: () = { const VALUE: u64 = MODEL_BYTES; };
const _: () = { const VALUE: usize = ATOMS; };
const _: () = { const VALUE: usize = BANDS; };
const _: () = { const VALUE: usize = CHANNELS; };
const _: () = { const VALUE: usize = CLASSES; };
const _: () = { fn alias<T, E>(it: Box<Result<T, E>>) -> Box<std::result::Result<T, E>> { it } };
const _: () = { fn calls(a0: Vec<Error>) -> Result<()> { <Error>::all(a0) } };
const _: () = { fn calls(a0: Vec<f64>, a1: bool) -> Trace { <Trace>::new(a0, a1) } };
const _: () = { fn calls(a0: Vec<usize>, a1: usize) -> Result<Targets> { <Targets>::new(a0, a1) } };
const _: () = { fn calls(a0: f64) -> Axes { <Axes>::new(a0) } };
const _: () = { fn calls(a0: impl Into<String>) -> State { <State>::new(a0) } };
const _: () = { fn calls(a0: impl Into<std::path::PathBuf>, a1: impl std::fmt::Display, a2: impl std::fmt::Display) -> Error { <Error>::file(a0, a1, a2) } };
const _: () = { fn calls(a0: impl Into<std::path::PathBuf>, a1: std::io::Error) -> Error { <Error>::io(a0, a1) } };
const _: () = { fn calls(a0: impl std::fmt::Display, a1: impl std::fmt::Display) -> Error { <Error>::data(a0, a1) } };
const _: () = { fn calls(a0: impl std::fmt::Display, a1: impl std::fmt::Display, a2: impl std::fmt::Display) -> Error { <Error>::setting(a0, a1, a2) } };
const _: () = { fn calls(a0: usize, a1: usize, a2: Values) -> Result<Tensor> { <Tensor>::new(a0, a1, a2) } };
const _: () = { fn calls(this: Axes, a1: Vec<f64>) -> Axes { <Axes>::with_frequencies_hz(this, a1) } };
const _: () = { fn calls(this: Context, a1: std::sync::Arc<dyn Checkpoints>) -> Context { <Context>::with_checkpoints(this, a1) } };
const _: () = { fn calls(this: Context, a1: std::sync::Arc<dyn Observer>) -> Context { <Context>::with_observer(this, a1) } };
const _: () = { fn calls(this: Context, a1: u64) -> Context { <Context>::with_seed(this, a1) } };
const _: () = { fn calls(this: Error, a1: impl Into<std::path::PathBuf>) -> Error { <Error>::in_file(this, a1) } };
const _: () = { fn calls(this: Pool, a1: Vec<Pooling>) -> Pool { <Pool>::pooling(this, a1) } };
const _: () = { fn calls(this: Pooling, a1: usize, a2: usize) -> usize { <Pooling>::features(this, a1, a2) } };
const _: () = { fn calls(this: State, a1: &str, a2: &[usize]) -> State { <State>::with_indices(this, a1, a2) } };
const _: () = { fn calls(this: State, a1: &str, a2: &impl serde::Serialize) -> State { <State>::with(this, a1, a2) } };
const _: () = { fn calls(this: State, a1: State) -> State { <State>::with_part(this, a1) } };
const _: () = { fn calls(this: Statistics, a1: &str, a2: DMatrix<f64>) -> Statistics { <Statistics>::with_sum(this, a1, a2) } };
const _: () = { fn calls(this: Targets, a1: Vec<usize>) -> Result<Targets> { <Targets>::with_groups(this, a1) } };
const _: () = { fn calls<'a, T: Real>(a0: &'a dyn Source<T>, a1: Vec<usize>) -> Result<Subset<'a, T>> { <Subset<'a, T>>::new(a0, a1) } };
const _: () = { fn calls<'a, T: Real>(a0: impl IntoIterator<Item = &'a DMatrix<T>>, a1: Axes) -> Result<Clips<T>> { <Clips<T>>::from_matrices(a0, a1) } };
const _: () = { fn calls<'this, Own: Checkpoints>(this: &'this Own) -> bool { <Own as Checkpoints>::due(this) } };
const _: () = { fn calls<'this, Own: Checkpoints>(this: &'this Own, a1: u64) -> Result<Option<State>> { <Own as Checkpoints>::load(this, a1) } };
const _: () = { fn calls<'this, Own: Checkpoints>(this: &'this Own, a1: u64, a2: &State) -> Result<()> { <Own as Checkpoints>::store(this, a1, a2) } };
const _: () = { fn calls<'this, Own: Classifier<T>, T: Real>(this: &'this Own, a1: &Clips<T>) -> Result<DMatrix<T>> { <Own as Classifier<T>>::clip_probabilities(this, a1) } };
const _: () = { fn calls<'this, Own: Classifier<T>, T: Real>(this: &'this Own, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <Own as Classifier<T>>::probabilities(this, a1) } };
const _: () = { fn calls<'this, Own: Featurizer<T>, T: Real>(this: &'this Own) -> Option<DMatrix<T>> { <Own as Featurizer<T>>::atoms(this) } };
const _: () = { fn calls<'this, Own: Featurizer<T>, T: Real>(this: &'this Own) -> Option<DMatrix<T>> { <Own as Featurizer<T>>::time_atoms(this) } };
const _: () = { fn calls<'this, Own: Featurizer<T>, T: Real>(this: &'this Own, a1: &Clips<T>) -> Result<DMatrix<T>> { <Own as Featurizer<T>>::features(this, a1) } };
const _: () = { fn calls<'this, Own: Fit<T>, T: Real>(this: &'this Own) -> bool { <Own as Fit<T>>::uses_labels(this) } };
const _: () = { fn calls<'this, Own: Fit<T>, T: Real>(this: &'this Own, a1: &dyn Source<T>, a2: &Context) -> Result<Fitted<Own::Model>> { <Own as Fit<T>>::fit(this, a1, a2) } };
const _: () = { fn calls<'this, Own: Observer>(this: &'this Own) -> bool { <Own as Observer>::cancelled(this) } };
const _: () = { fn calls<'this, Own: Observer>(this: &'this Own, a1: &str) { <Own as Observer>::warning(this, a1) } };
const _: () = { fn calls<'this, Own: Observer>(this: &'this Own, a1: &str, a2: usize, a3: usize) { <Own as Observer>::progress(this, a1, a2, a3) } };
const _: () = { fn calls<'this, Own: Save>(this: &'this Own) -> Result<State> { <Own as Save>::save(this) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own) -> Option<&'this Targets> { <Own as Source<T>>::targets(this) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own) -> Result<std::borrow::Cow<'this, Clips<T>>> { <Own as Source<T>>::read_all(this) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own) -> bool { <Own as Source<T>>::is_empty(this) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own) -> usize { <Own as Source<T>>::len(this) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own, a1: &[std::sync::Arc<dyn Stage<T>>]) -> Result<Option<std::sync::Arc<dyn Source<T>>>> { <Own as Source<T>>::transformed(this, a1) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own, a1: &[usize]) -> Result<std::borrow::Cow<'this, Clips<T>>> { <Own as Source<T>>::read(this, a1) } };
const _: () = { fn calls<'this, Own: Source<T>, T: Real>(this: &'this Own, a1: &dyn Trainer<T>, a2: &[usize], a3: &[usize]) -> Result<Statistics> { <Own as Source<T>>::statistics(this, a1, a2, a3) } };
const _: () = { fn calls<'this, Own: Stage<T>, T: Real>(this: &'this Own) -> Option<DMatrix<T>> { <Own as Stage<T>>::atoms(this) } };
const _: () = { fn calls<'this, Own: Stage<T>, T: Real>(this: &'this Own, a1: &Clips<T>) -> Result<Clips<T>> { <Own as Stage<T>>::transform(this, a1) } };
const _: () = { fn calls<'this, Own: Stage<T>, T: Real>(this: &'this Own, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <Own as Stage<T>>::transform_matrix(this, a1) } };
const _: () = { fn calls<'this, Own: Trainer<T>, T: Real>(this: &'this Own) -> (usize, usize) { <Own as Trainer<T>>::progress(this) } };
const _: () = { fn calls<'this, Own: Trainer<T>, T: Real>(this: &'this Own) -> Option<Vec<usize>> { <Own as Trainer<T>>::next_batch(this) } };
const _: () = { fn calls<'this, Own: Trainer<T>, T: Real>(this: &'this Own, a1: &[usize]) -> Result<State> { <Own as Trainer<T>>::save_for_statistics(this, a1) } };
const _: () = { fn calls<'this, Own: Trainer<T>, T: Real>(this: &'this Own, a1: &[usize], a2: &Clips<T>) -> Result<Statistics> { <Own as Trainer<T>>::statistics(this, a1, a2) } };
const _: () = { fn calls<'this, Own: Trainer<T>, T: Real>(this: &'this mut Own, a1: Statistics, a2: &Context) -> Result<()> { <Own as Trainer<T>>::step(this, a1, a2) } };
const _: () = { fn calls<'this, S>(this: &'this Labelled<S>) -> &'this S { <Labelled<S>>::clips(this) } };
const _: () = { fn calls<'this, T: Real, C: Classifier<T> + Restore + 'static>(this: &'this mut Registry<T>) -> &'this mut Registry<T> { <Registry<T>>::classifier::<C>(this) } };
const _: () = { fn calls<'this, T: Real, F: Featurizer<T> + Restore + 'static>(this: &'this mut Registry<T>) -> &'this mut Registry<T> { <Registry<T>>::featurizer::<F>(this) } };
const _: () = { fn calls<'this, T: Real, S: Stage<T> + Restore + 'static>(this: &'this mut Registry<T>) -> &'this mut Registry<T> { <Registry<T>>::stage::<S>(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> &'this Axes { <Clips<T>>::axes(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> &'this [T] { <Clips<T>>::as_slice(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> DMatrixView<'this, T> { <Clips<T>>::matrix(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> bool { <Clips<T>>::is_empty(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> impl std::iter::ExactSizeIterator<Item = usize> + 'this { <Clips<T>>::lengths(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> usize { <Clips<T>>::columns(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> usize { <Clips<T>>::len(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>) -> usize { <Clips<T>>::rows(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: &[usize]) -> Result<Clips<T>> { <Clips<T>>::select(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: Axes, a2: impl Fn(usize) -> Result<DMatrix<T>> + Sync + Send) -> Result<Clips<T>> { <Clips<T>>::map(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: DMatrix<T>) -> Result<Clips<T>> { <Clips<T>>::with_columns(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: usize) -> &'this [T] { <Clips<T>>::clip_slice(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: usize) -> DMatrixView<'this, T> { <Clips<T>>::clip(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Clips<T>, a1: usize) -> std::ops::Range<usize> { <Clips<T>>::span(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Pool, a1: DMatrixView<'_, T>) -> Result<Vec<T>> { <Pool>::forward::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Pool, a1: DMatrixView<'_, T>, a2: &[T]) -> Result<DMatrix<T>> { <Pool>::backward::<T>(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Registry<T>, a1: &State) -> Result<Piece<T>> { <Registry<T>>::restore(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this State, a1: &str) -> Result<DMatrix<T>> { <State>::matrix::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this State, a1: &str) -> Result<Vec<T>> { <State>::vector::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Clips<T>, a1: &Clips<T>) -> Result<()> { <Clips<T>>::append(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Registry<T>, a1: &'static str, a2: fn(&State, &Registry<T>) -> Result<Piece<T>>) -> &'this mut Registry<T> { <Registry<T>>::composite(this, a1, a2) } };
const _: () = { fn calls<'this, V: serde::de::DeserializeOwned>(this: &'this State, a1: &str) -> Result<V> { <State>::get::<V>(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Axes, a1: f64) -> usize { <Axes>::frames(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Axes, a1: usize, a2: usize) -> Axes { <Axes>::stacked(this, a1, a2) } };
const _: () = { fn calls<'this>(this: &'this Context) -> Result<()> { <Context>::check_cancelled(this) } };
const _: () = { fn calls<'this>(this: &'this Context) -> u64 { <Context>::seed(this) } };
const _: () = { fn calls<'this>(this: &'this Context, a1: &str, a2: usize, a3: usize) -> Result<()> { <Context>::progress(this, a1, a2, a3) } };
const _: () = { fn calls<'this>(this: &'this Context, a1: impl AsRef<str>) { <Context>::warn(this, a1) } };
const _: () = { fn calls<'this>(this: &'this State, a1: &str) -> Result<Vec<usize>> { <State>::indices(this, a1) } };
const _: () = { fn calls<'this>(this: &'this State, a1: bool) -> Result<()> { <State>::check_shapes(this, a1) } };
const _: () = { fn calls<'this>(this: &'this State, a1: impl std::fmt::Display) -> Error { <State>::damaged(this, a1) } };
const _: () = { fn calls<'this>(this: &'this State, a1: usize) -> Result<&'this State> { <State>::part(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Statistics, a1: &str) -> Result<&'this DMatrix<f64>> { <Statistics>::sum(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Targets) -> &'this [usize] { <Targets>::groups(this) } };
const _: () = { fn calls<'this>(this: &'this Targets) -> &'this [usize] { <Targets>::labels(this) } };
const _: () = { fn calls<'this>(this: &'this Targets) -> Vec<usize> { <Targets>::counts(this) } };
const _: () = { fn calls<'this>(this: &'this Targets) -> usize { <Targets>::classes(this) } };
const _: () = { fn calls<'this>(this: &'this Targets, a1: &[usize]) -> Result<Targets> { <Targets>::select(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Tensor) -> &'this Values { <Tensor>::values(this) } };
const _: () = { fn calls<'this>(this: &'this Tensor) -> (usize, usize) { <Tensor>::shape(this) } };
const _: () = { fn calls<'this>(this: &'this Values) -> &'this [u8] { <Values>::as_bytes(this) } };
const _: () = { fn calls<'this>(this: &'this mut Statistics, a1: Statistics) -> Result<()> { <Statistics>::merge(this, a1) } };
const _: () = { fn calls<M>(a0: M, a1: Trace) -> Fitted<M> { <Fitted<M>>::new(a0, a1) } };
const _: () = { fn calls<Own: Real>(a0: f64) -> Own { <Own as Real>::of(a0) } };
const _: () = { fn calls<Own: Real>(this: Own) -> f64 { <Own as Real>::as_f64(this) } };
const _: () = { fn calls<Own: Restore>() -> &'static str { <Own as Restore>::KIND } };
const _: () = { fn calls<Own: Restore>(a0: &State) -> Result<Own> { <Own as Restore>::restore(a0) } };
const _: () = { fn calls<S, T: Real>(a0: S, a1: Targets) -> Result<Labelled<S>> where S: Source<T> { <Labelled<S>>::new::<T>(a0, a1) } };
const _: () = { fn calls<T: Real, F: Fit<T>>(a0: &F, a1: fn(F::Model) -> Piece<T>, a2: &dyn Source<T>, a3: &Registry<T>) -> Result<()> { check_learner::<T, F>(a0, a1, a2, a3) } };
const _: () = { fn calls<T: Real, R: Trainer<T> + Restore>(a0: R, a1: &dyn Source<T>, a2: &Context) -> Result<R> { train::<T, R>(a0, a1, a2) } };
const _: () = { fn calls<T: Real>() -> Registry<T> { <Registry<T>>::empty() } };
const _: () = { fn calls<T: Real>(a0: &Piece<T>, a1: &Clips<T>, a2: &Registry<T>) -> Result<()> { check::<T>(a0, a1, a2) } };
const _: () = { fn calls<T: Real>(a0: DMatrix<T>) -> Result<Clips<T>> { <Clips<T>>::from_columns(a0) } };
const _: () = { fn calls<T: Real>(a0: DMatrix<T>, a1: Axes) -> Result<Clips<T>> { <Clips<T>>::single(a0, a1) } };
const _: () = { fn calls<T: Real>(a0: DMatrix<T>, a1: impl IntoIterator<Item = usize>, a2: Axes) -> Result<Clips<T>> { <Clips<T>>::new(a0, a1, a2) } };
const _: () = { fn calls<T: Real>(a0: impl Classifier<T> + 'static) -> Piece<T> { <Piece<T>>::classifier(a0) } };
const _: () = { fn calls<T: Real>(a0: impl Featurizer<T> + 'static) -> Piece<T> { <Piece<T>>::featurizer(a0) } };
const _: () = { fn calls<T: Real>(a0: impl Stage<T> + 'static) -> Piece<T> { <Piece<T>>::stage(a0) } };
const _: () = { fn calls<T: Real>(a0: usize, a1: usize, a2: usize) -> Labelled<Clips<T>> { sample::<T>(a0, a1, a2) } };
const _: () = { fn calls<T: Real>(this: Clips<T>) -> DMatrix<T> { <Clips<T>>::into_matrix(this) } };
const _: () = { fn calls<T: Real>(this: State, a1: &str, a2: &DMatrix<T>) -> State { <State>::with_matrix::<T>(this, a1, a2) } };
const _: () = { fn calls<T: Real>(this: State, a1: &str, a2: &[T]) -> State { <State>::with_vector::<T>(this, a1, a2) } };
const _: () = { fn defaults(it: Clips) -> Clips<f32> { it } };
const _: () = { fn defaults(it: Piece) -> Piece<f32> { it } };
const _: () = { fn defaults(it: Registry) -> Registry<f32> { it } };
const _: () = { fn implements(it: Axes) -> impl Clone { it } };
const _: () = { fn implements(it: Axes) -> impl Default { it } };
const _: () = { fn implements(it: Axes) -> impl PartialEq { it } };
const _: () = { fn implements(it: Axes) -> impl Send { it } };
const _: () = { fn implements(it: Axes) -> impl Sync { it } };
const _: () = { fn implements(it: Axes) -> impl Unpin { it } };
const _: () = { fn implements(it: Axes) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Axes) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Context) -> impl Clone { it } };
const _: () = { fn implements(it: Context) -> impl Default { it } };
const _: () = { fn implements(it: Context) -> impl Send { it } };
const _: () = { fn implements(it: Context) -> impl Sync { it } };
const _: () = { fn implements(it: Context) -> impl Unpin { it } };
const _: () = { fn implements(it: Context) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Error) -> impl Send { it } };
const _: () = { fn implements(it: Error) -> impl Sync { it } };
const _: () = { fn implements(it: Error) -> impl Unpin { it } };
const _: () = { fn implements(it: Error) -> impl std::error::Error { it } };
const _: () = { fn implements(it: Error) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Error) -> impl std::fmt::Display { it } };
const _: () = { fn implements(it: Pool) -> impl Clone { it } };
const _: () = { fn implements(it: Pool) -> impl Default { it } };
const _: () = { fn implements(it: Pool) -> impl PartialEq { it } };
const _: () = { fn implements(it: Pool) -> impl Restore { it } };
const _: () = { fn implements(it: Pool) -> impl Save { it } };
const _: () = { fn implements(it: Pool) -> impl Send { it } };
const _: () = { fn implements(it: Pool) -> impl Sync { it } };
const _: () = { fn implements(it: Pool) -> impl Unpin { it } };
const _: () = { fn implements(it: Pool) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Pool) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Pooling) -> impl Clone { it } };
const _: () = { fn implements(it: Pooling) -> impl Copy { it } };
const _: () = { fn implements(it: Pooling) -> impl Eq { it } };
const _: () = { fn implements(it: Pooling) -> impl PartialEq { it } };
const _: () = { fn implements(it: Pooling) -> impl Send { it } };
const _: () = { fn implements(it: Pooling) -> impl Sync { it } };
const _: () = { fn implements(it: Pooling) -> impl Unpin { it } };
const _: () = { fn implements(it: Pooling) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Pooling) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: State) -> impl Clone { it } };
const _: () = { fn implements(it: State) -> impl PartialEq { it } };
const _: () = { fn implements(it: State) -> impl Send { it } };
const _: () = { fn implements(it: State) -> impl Sync { it } };
const _: () = { fn implements(it: State) -> impl Unpin { it } };
const _: () = { fn implements(it: State) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Statistics) -> impl Clone { it } };
const _: () = { fn implements(it: Statistics) -> impl Default { it } };
const _: () = { fn implements(it: Statistics) -> impl PartialEq { it } };
const _: () = { fn implements(it: Statistics) -> impl Restore { it } };
const _: () = { fn implements(it: Statistics) -> impl Save { it } };
const _: () = { fn implements(it: Statistics) -> impl Send { it } };
const _: () = { fn implements(it: Statistics) -> impl Sync { it } };
const _: () = { fn implements(it: Statistics) -> impl Unpin { it } };
const _: () = { fn implements(it: Statistics) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Targets) -> impl Clone { it } };
const _: () = { fn implements(it: Targets) -> impl PartialEq { it } };
const _: () = { fn implements(it: Targets) -> impl Send { it } };
const _: () = { fn implements(it: Targets) -> impl Sync { it } };
const _: () = { fn implements(it: Targets) -> impl Unpin { it } };
const _: () = { fn implements(it: Targets) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Tensor) -> impl Clone { it } };
const _: () = { fn implements(it: Tensor) -> impl PartialEq { it } };
const _: () = { fn implements(it: Tensor) -> impl Send { it } };
const _: () = { fn implements(it: Tensor) -> impl Sync { it } };
const _: () = { fn implements(it: Tensor) -> impl Unpin { it } };
const _: () = { fn implements(it: Tensor) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Trace) -> impl Clone { it } };
const _: () = { fn implements(it: Trace) -> impl Default { it } };
const _: () = { fn implements(it: Trace) -> impl PartialEq { it } };
const _: () = { fn implements(it: Trace) -> impl Send { it } };
const _: () = { fn implements(it: Trace) -> impl Sync { it } };
const _: () = { fn implements(it: Trace) -> impl Unpin { it } };
const _: () = { fn implements(it: Trace) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Trace) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Values) -> impl Clone { it } };
const _: () = { fn implements(it: Values) -> impl PartialEq { it } };
const _: () = { fn implements(it: Values) -> impl Send { it } };
const _: () = { fn implements(it: Values) -> impl Sync { it } };
const _: () = { fn implements(it: Values) -> impl Unpin { it } };
const _: () = { fn implements(it: Values) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: f32) -> impl Real { it } };
const _: () = { fn implements(it: f64) -> impl Real { it } };
const _: () = { fn implements<'a, T>(it: Subset<'a, T>) -> impl Send { it } };
const _: () = { fn implements<'a, T>(it: Subset<'a, T>) -> impl Sync { it } };
const _: () = { fn implements<'a, T>(it: Subset<'a, T>) -> impl Unpin { it } };
const _: () = { fn implements<'de>(it: Axes) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Pool) -> impl serde::Deserialize<'de> where Pool: Default { it } };
const _: () = { fn implements<'de>(it: Pooling) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Trace) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<M: Clone>(it: Fitted<M>) -> impl Clone { it } };
const _: () = { fn implements<M: std::fmt::Debug>(it: Fitted<M>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<M>(it: Fitted<M>) -> impl Send where M: Send { it } };
const _: () = { fn implements<M>(it: Fitted<M>) -> impl Sync where M: Sync { it } };
const _: () = { fn implements<M>(it: Fitted<M>) -> impl Unpin where M: Unpin { it } };
const _: () = { fn implements<S: Clone>(it: Labelled<S>) -> impl Clone { it } };
const _: () = { fn implements<S: std::fmt::Debug>(it: Labelled<S>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<S>(it: Labelled<S>) -> impl Send where S: Send { it } };
const _: () = { fn implements<S>(it: Labelled<S>) -> impl Sync where S: Sync { it } };
const _: () = { fn implements<S>(it: Labelled<S>) -> impl Unpin where S: Unpin { it } };
const _: () = { fn implements<T: Clone>(it: Clips<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Piece<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Registry<T>) -> impl Clone { it } };
const _: () = { fn implements<T: PartialEq>(it: Clips<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: Real, S: Source<T>>(it: Labelled<S>) -> impl Source<T> { it } };
const _: () = { fn implements<T: Real>(it: Clips<T>) -> impl Source<T> { it } };
const _: () = { fn implements<T: Real>(it: Piece<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Piece<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Pool) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: Subset<'_, T>) -> impl Source<T> { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Clips<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: Clips<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Clips<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Clips<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: Piece<T>) -> impl Send { it } };
const _: () = { fn implements<T>(it: Piece<T>) -> impl Sync { it } };
const _: () = { fn implements<T>(it: Piece<T>) -> impl Unpin { it } };
const _: () = { fn implements<T>(it: Registry<T>) -> impl Send { it } };
const _: () = { fn implements<T>(it: Registry<T>) -> impl Sync { it } };
const _: () = { fn implements<T>(it: Registry<T>) -> impl Unpin { it } };
const _: () = { fn implies<Own: Checkpoints>(it: Own) -> impl Send + Sync { it } };
const _: () = { fn implies<Own: Classifier<T>, T: Real>(it: Own) -> impl Save + Send + Sync { it } };
const _: () = { fn implies<Own: Featurizer<T>, T: Real>(it: Own) -> impl Save + Send + Sync { it } };
const _: () = { fn implies<Own: Fit<T>, T: Real>(it: Own) -> impl Send + Sync { it } };
const _: () = { fn implies<Own: Observer>(it: Own) -> impl Send + Sync { it } };
const _: () = { fn implies<Own: Real>(it: Own) -> impl std::iter::Sum + Default + std::fmt::Debug + std::fmt::Display + Send + Sync { it } };
const _: () = { fn implies<Own: Restore>(it: Own) -> impl Sized { it } };
const _: () = { fn implies<Own: Source<T>, T: Real>(it: Own) -> impl Send + Sync { it } };
const _: () = { fn implies<Own: Stage<T>, T: Real>(it: Own) -> impl Save + Send + Sync { it } };
const _: () = { fn implies<Own: Trainer<T>, T: Real>(it: Own) -> impl Save + Send + Sync { it } };
const _: () = { fn object(it: &dyn Checkpoints) {} };
const _: () = { fn object(it: &dyn Observer) {} };
const _: () = { fn object(it: &dyn Save) {} };
const _: () = { fn object<T: Real>(it: &dyn Classifier<T>) {} };
const _: () = { fn object<T: Real>(it: &dyn Featurizer<T>) {} };
const _: () = { fn object<T: Real>(it: &dyn Fit<T, Model = ()>) {} };
const _: () = { fn object<T: Real>(it: &dyn Source<T>) {} };
const _: () = { fn object<T: Real>(it: &dyn Stage<T>) {} };
const _: () = { fn object<T: Real>(it: &dyn Trainer<T>) {} };
const _: () = { fn shape(it: &Axes) { match it { Axes { hop_seconds, frequencies_hz, .. } => { let _: *const f64 = hop_seconds; let _: *const Option<Vec<f64>> = frequencies_hz; } } } };
const _: () = { fn shape(it: &Context) { match it { Context { .. } => { } } } };
const _: () = { fn shape(it: &Error) { match it { Error::Setting { key, problem, remedy, .. } => { let _: *const String = key; let _: *const String = problem; let _: *const String = remedy; } Error::Data { problem, remedy, .. } => { let _: *const String = problem; let _: *const String = remedy; } Error::File { path, problem, remedy, .. } => { let _: *const std::path::PathBuf = path; let _: *const String = problem; let _: *const String = remedy; } Error::Io { path, cause, .. } => { let _: *const std::path::PathBuf = path; let _: *const std::io::Error = cause; } Error::Several(field_0) => { let _: *const Vec<Error> = field_0; } Error::Cancelled => {} _ => {} } } };
const _: () = { fn shape(it: &Pool) { match it { Pool { pooling, .. } => { let _: *const Vec<Pooling> = pooling; } } } };
const _: () = { fn shape(it: &Pooling) { match it { Pooling::Mean => {} Pooling::Root => {} Pooling::Active => {} Pooling::Deviation => {} Pooling::Flux => {} Pooling::Max => {} Pooling::Quantiles => {} Pooling::Covariance => {} Pooling::Flatten => {} _ => {} } } };
const _: () = { fn shape(it: &State) { match it { State { kind, settings, tensors, parts, .. } => { let _: *const String = kind; let _: *const serde_json::Map<String, serde_json::Value> = settings; let _: *const std::collections::BTreeMap<String, Tensor> = tensors; let _: *const Vec<State> = parts; } } } };
const _: () = { fn shape(it: &Statistics) { match it { Statistics { sums, by_clip, .. } => { let _: *const std::collections::BTreeMap<String, DMatrix<f64>> = sums; let _: *const std::collections::BTreeMap<usize, Vec<f64>> = by_clip; } } } };
const _: () = { fn shape(it: &Targets) { match it { Targets { .. } => { } } } };
const _: () = { fn shape(it: &Tensor) { match it { Tensor { .. } => { } } } };
const _: () = { fn shape(it: &Trace) { match it { Trace { objective, converged, .. } => { let _: *const Vec<f64> = objective; let _: *const bool = converged; } } } };
const _: () = { fn shape(it: &Values) { match it { Values::F32(field_0) => { let _: *const Vec<f32> = field_0; } Values::F64(field_0) => { let _: *const Vec<f64> = field_0; } Values::U64(field_0) => { let _: *const Vec<u64> = field_0; } _ => {} } } };
const _: () = { fn shape<'a, T>(it: &Subset<'a, T>) { match it { Subset { .. } => { } } } };
const _: () = { fn shape<M>(it: &Fitted<M>) { match it { Fitted { model, trace, .. } => { let _: *const M = model; let _: *const Trace = trace; } } } };
const _: () = { fn shape<S>(it: &Labelled<S>) { match it { Labelled { .. } => { } } } };
const _: () = { fn shape<T>(it: &Clips<T>) { match it { Clips { .. } => { } } } };
const _: () = { fn shape<T>(it: &Piece<T>) { match it { Piece::Stage(field_0) => { let _: *const std::sync::Arc<dyn Stage<T>> = field_0; } Piece::Featurizer(field_0) => { let _: *const std::sync::Arc<dyn Featurizer<T>> = field_0; } Piece::Classifier(field_0) => { let _: *const std::sync::Arc<dyn Classifier<T>> = field_0; } _ => {} } } };
const _: () = { fn shape<T>(it: &Registry<T>) { match it { Registry { .. } => { } } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Classifier<T> for Own<Any> where Self: Save + Send + Sync { fn probabilities(self: &Self, _: DMatrixView<'_, T>) -> Result<DMatrix<T>> { panic!() } fn clip_probabilities(self: &Self, _: &Clips<T>) -> Result<DMatrix<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Classifier<T> for Own<Any> where Self: Save + Send + Sync { fn probabilities(self: &Self, _: DMatrixView<'_, T>) -> Result<DMatrix<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Featurizer<T> for Own<Any> where Self: Save + Send + Sync { fn features(self: &Self, _: &Clips<T>) -> Result<DMatrix<T>> { panic!() } fn atoms(self: &Self) -> Option<DMatrix<T>> { panic!() } fn time_atoms(self: &Self) -> Option<DMatrix<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Featurizer<T> for Own<Any> where Self: Save + Send + Sync { fn features(self: &Self, _: &Clips<T>) -> Result<DMatrix<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Fit<T> for Own<Any> where Self: Send + Sync, Any:  { type Model = Any; fn fit(self: &Self, _: &dyn Source<T>, _: &Context) -> Result<Fitted<Self::Model>> { panic!() } fn uses_labels(self: &Self) -> bool { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Fit<T> for Own<Any> where Self: Send + Sync, Any:  { type Model = Any; fn fit(self: &Self, _: &dyn Source<T>, _: &Context) -> Result<Fitted<Self::Model>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Source<T> for Own<Any> where Self: Send + Sync { fn len(self: &Self) -> usize { panic!() } fn read(self: &Self, _: &[usize]) -> Result<std::borrow::Cow<'_, Clips<T>>> { panic!() } fn targets(self: &Self) -> Option<&Targets> { panic!() } fn is_empty(self: &Self) -> bool { panic!() } fn read_all(self: &Self) -> Result<std::borrow::Cow<'_, Clips<T>>> { panic!() } fn statistics(self: &Self, _: &dyn Trainer<T>, _: &[usize], _: &[usize]) -> Result<Statistics> { panic!() } fn transformed(self: &Self, _: &[std::sync::Arc<dyn Stage<T>>]) -> Result<Option<std::sync::Arc<dyn Source<T>>>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Source<T> for Own<Any> where Self: Send + Sync { fn len(self: &Self) -> usize { panic!() } fn read(self: &Self, _: &[usize]) -> Result<std::borrow::Cow<'_, Clips<T>>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Stage<T> for Own<Any> where Self: Save + Send + Sync { fn transform(self: &Self, _: &Clips<T>) -> Result<Clips<T>> { panic!() } fn transform_matrix(self: &Self, _: DMatrixView<'_, T>) -> Result<DMatrix<T>> { panic!() } fn atoms(self: &Self) -> Option<DMatrix<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Stage<T> for Own<Any> where Self: Save + Send + Sync { fn transform(self: &Self, _: &Clips<T>) -> Result<Clips<T>> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Trainer<T> for Own<Any> where Self: Save + Send + Sync { fn next_batch(self: &Self) -> Option<Vec<usize>> { panic!() } fn statistics(self: &Self, _: &[usize], _: &Clips<T>) -> Result<Statistics> { panic!() } fn step(self: &mut Self, _: Statistics, _: &Context) -> Result<()> { panic!() } fn progress(self: &Self) -> (usize, usize) { panic!() } fn save_for_statistics(self: &Self, _: &[usize]) -> Result<State> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Trainer<T> for Own<Any> where Self: Save + Send + Sync { fn next_batch(self: &Self) -> Option<Vec<usize>> { panic!() } fn statistics(self: &Self, _: &[usize], _: &Clips<T>) -> Result<Statistics> { panic!() } fn step(self: &mut Self, _: Statistics, _: &Context) -> Result<()> { panic!() } fn progress(self: &Self) -> (usize, usize) { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any> Checkpoints for Own<Any> where Self: Send + Sync { fn load(self: &Self, _: u64) -> Result<Option<State>> { panic!() } fn store(self: &Self, _: u64, _: &State) -> Result<()> { panic!() } fn due(self: &Self) -> bool { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any> Checkpoints for Own<Any> where Self: Send + Sync { fn load(self: &Self, _: u64) -> Result<Option<State>> { panic!() } fn store(self: &Self, _: u64, _: &State) -> Result<()> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any> Observer for Own<Any> where Self: Send + Sync {  } };
const _: () = { struct Own<Any>(Any); impl<Any> Observer for Own<Any> where Self: Send + Sync { fn progress(self: &Self, _: &str, _: usize, _: usize) -> () { panic!() } fn warning(self: &Self, _: &str) -> () { panic!() } fn cancelled(self: &Self) -> bool { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any> Restore for Own<Any> where Self: Sized { const KIND: &'static str = panic!(); fn restore(_: &State) -> Result<Self> { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any> Save for Own<Any> where Self:  {  } };
const _: () = { struct Own<Any>(Any); impl<Any> Save for Own<Any> where Self:  { fn save(self: &Self) -> Result<State> { panic!() } } };
const _: () = { fn calls(this: ClusteredNmf, a1: f64) -> ClusteredNmf { <ClusteredNmf>::beta(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: f64) -> ClusteredNmf { <ClusteredNmf>::segment_seconds(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: f64) -> ClusteredNmf { <ClusteredNmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::atom_frames(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::atoms(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::encoding_iterations(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::iterations(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::local_atoms(this, a1) } };
const _: () = { fn calls(this: ClusteredNmf, a1: usize) -> ClusteredNmf { <ClusteredNmf>::restarts(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: f64) -> ConvNmf { <ConvNmf>::beta(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: f64) -> ConvNmf { <ConvNmf>::encoding_tolerance(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: f64) -> ConvNmf { <ConvNmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: usize) -> ConvNmf { <ConvNmf>::atom_frames(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: usize) -> ConvNmf { <ConvNmf>::atoms(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: usize) -> ConvNmf { <ConvNmf>::encoding_iterations(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: usize) -> ConvNmf { <ConvNmf>::iterations(this, a1) } };
const _: () = { fn calls(this: ConvNmf, a1: usize) -> ConvNmf { <ConvNmf>::restarts(this, a1) } };
const _: () = { fn calls(this: ElasticNet, a1: bool) -> ElasticNet { <ElasticNet>::signed(this, a1) } };
const _: () = { fn calls(this: ElasticNet, a1: f64) -> ElasticNet { <ElasticNet>::ridge(this, a1) } };
const _: () = { fn calls(this: ElasticNet, a1: f64) -> ElasticNet { <ElasticNet>::sparsity(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: bool) -> KMeans { <KMeans>::soft(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: bool) -> KMeans { <KMeans>::spherical(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: f64) -> KMeans { <KMeans>::tolerance(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: usize) -> KMeans { <KMeans>::atoms(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: usize) -> KMeans { <KMeans>::iterations(this, a1) } };
const _: () = { fn calls(this: KMeans, a1: usize) -> KMeans { <KMeans>::restarts(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: Option<f64>) -> KernelNmf { <KernelNmf>::gamma(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: Option<usize>) -> KernelNmf { <KernelNmf>::landmarks(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: Option<usize>) -> KernelNmf { <KernelNmf>::training_columns(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: f64) -> KernelNmf { <KernelNmf>::ridge(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: f64) -> KernelNmf { <KernelNmf>::sparsity(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: f64) -> KernelNmf { <KernelNmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: usize) -> KernelNmf { <KernelNmf>::atoms(this, a1) } };
const _: () = { fn calls(this: KernelNmf, a1: usize) -> KernelNmf { <KernelNmf>::iterations(this, a1) } };
const _: () = { fn calls(this: KernelPca, a1: Option<f64>) -> KernelPca { <KernelPca>::gamma(this, a1) } };
const _: () = { fn calls(this: KernelPca, a1: Option<usize>) -> KernelPca { <KernelPca>::atoms(this, a1) } };
const _: () = { fn calls(this: KernelPca, a1: Option<usize>) -> KernelPca { <KernelPca>::landmarks(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: NmfStart) -> Nmf { <Nmf>::start(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: f64) -> Nmf { <Nmf>::beta(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: f64) -> Nmf { <Nmf>::encoding_tolerance(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: f64) -> Nmf { <Nmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: usize) -> Nmf { <Nmf>::atoms(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: usize) -> Nmf { <Nmf>::encoding_iterations(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: usize) -> Nmf { <Nmf>::iterations(this, a1) } };
const _: () = { fn calls(this: Nmf, a1: usize) -> Nmf { <Nmf>::restarts(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: f64) -> PatchDictionary { <PatchDictionary>::contrast_floor(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: f64) -> PatchDictionary { <PatchDictionary>::tolerance(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: f64) -> PatchDictionary { <PatchDictionary>::whitening_floor(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::atoms(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::iterations(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::patch_bands(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::patch_frames(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::patches(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::regions(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::stride_bands(this, a1) } };
const _: () = { fn calls(this: PatchDictionary, a1: usize) -> PatchDictionary { <PatchDictionary>::stride_frames(this, a1) } };
const _: () = { fn calls(this: Pca, a1: Option<usize>) -> Pca { <Pca>::atoms(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: Option<usize>) -> SparseNmf { <SparseNmf>::clip_columns(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: f64) -> SparseNmf { <SparseNmf>::beta(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: f64) -> SparseNmf { <SparseNmf>::ridge(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: f64) -> SparseNmf { <SparseNmf>::sparsity(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: f64) -> SparseNmf { <SparseNmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: usize) -> SparseNmf { <SparseNmf>::atoms(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: usize) -> SparseNmf { <SparseNmf>::batch_columns(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: usize) -> SparseNmf { <SparseNmf>::iterations(this, a1) } };
const _: () = { fn calls(this: SparseNmf, a1: usize) -> SparseNmf { <SparseNmf>::restarts(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: Option<usize>) -> SparsePca { <SparsePca>::clip_columns(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: f64) -> SparsePca { <SparsePca>::ridge(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: f64) -> SparsePca { <SparsePca>::sparsity(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: f64) -> SparsePca { <SparsePca>::tolerance(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: usize) -> SparsePca { <SparsePca>::atoms(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: usize) -> SparsePca { <SparsePca>::batch_columns(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: usize) -> SparsePca { <SparsePca>::iterations(this, a1) } };
const _: () = { fn calls(this: SparsePca, a1: usize) -> SparsePca { <SparsePca>::restarts(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: Option<bool>) -> Tucker2 { <Tucker2>::online(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: Option<f64>) -> Tucker2 { <Tucker2>::sparsity(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: Option<f64>) -> Tucker2 { <Tucker2>::spectral_penalty(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: Option<f64>) -> Tucker2 { <Tucker2>::temporal_penalty(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: Option<usize>) -> Tucker2 { <Tucker2>::frames(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: f64) -> Tucker2 { <Tucker2>::core_tolerance(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: f64) -> Tucker2 { <Tucker2>::ridge(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: f64) -> Tucker2 { <Tucker2>::tolerance(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: usize) -> Tucker2 { <Tucker2>::atoms(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: usize) -> Tucker2 { <Tucker2>::batch_clips(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: usize) -> Tucker2 { <Tucker2>::epochs(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: usize) -> Tucker2 { <Tucker2>::iterations(this, a1) } };
const _: () = { fn calls(this: Tucker2, a1: usize) -> Tucker2 { <Tucker2>::time_atoms(this, a1) } };
const _: () = { fn calls<'this, Own: Factorize<T>, T: Real>(this: &'this Own, a1: DMatrix<T>) -> Result<Own::Model> { <Own as Factorize<T>>::with_dictionary(this, a1) } };
const _: () = { fn calls<'this, Own: Factorize<T>, T: Real>(this: &'this Own, a1: DMatrix<T>, a2: &Context) -> Result<Factors<Own::Model, T>> { <Own as Factorize<T>>::factorize(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this ClusteredNmfModel<T>) -> &'this ConvNmfModel<T> { <ClusteredNmfModel<T>>::encoder(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this ConvNmfModel<T>) -> &'this DMatrix<T> { <ConvNmfModel<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this ConvNmfModel<T>, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <ConvNmfModel<T>>::reconstruct(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this ElasticNet, a1: DMatrix<T>) -> Result<SparseCoder<T>> { <ElasticNet>::coder::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KMeansModel<T>) -> &'this DMatrix<T> { <KMeansModel<T>>::centres(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KernelNmfModel<T>) -> &'this DMatrix<T> { <KernelNmfModel<T>>::landmarks(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KernelNmfModel<T>) -> &'this DMatrix<T> { <KernelNmfModel<T>>::mixtures(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KernelNmfModel<T>) -> f64 { <KernelNmfModel<T>>::gamma(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KernelPcaModel<T>) -> &'this DMatrix<T> { <KernelPcaModel<T>>::landmarks(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this KernelPcaModel<T>) -> f64 { <KernelPcaModel<T>>::gamma(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Nmf, a1: &dyn Source<T>, a2: &DMatrix<T>, a3: usize, a4: &Context) -> Result<Fitted<NmfModel<T>>> { <Nmf>::fit_from::<T>(this, a1, a2, a3, a4) } };
const _: () = { fn calls<'this, T: Real>(this: &'this NmfModel<T>) -> &'this DMatrix<T> { <NmfModel<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this PatchDictionaryModel<T>) -> &'this DMatrix<T> { <PatchDictionaryModel<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this PcaModel<T>) -> &'this DMatrix<T> { <PcaModel<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this PcaModel<T>) -> &'this [T] { <PcaModel<T>>::mean(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this PcaModel<T>) -> &'this [f64] { <PcaModel<T>>::variances(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparseCoder<T>) -> &'this DMatrix<T> { <SparseCoder<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparseCoder<T>) -> &'this ElasticNet { <SparseCoder<T>>::settings(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparseCoder<T>, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <SparseCoder<T>>::encode(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparseNmf, a1: &dyn Source<T>, a2: &Context) -> Result<SparseTrainer<T>> { <SparseNmf>::trainer::<T>(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparseNmfModel<T>) -> &'this DMatrix<T> { <SparseNmfModel<T>>::dictionary(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SparsePca, a1: &dyn Source<T>, a2: &Context) -> Result<SparseTrainer<T>> { <SparsePca>::trainer::<T>(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2, a1: DMatrix<T>, a2: DMatrix<T>) -> Result<Tucker2Model<T>> { <Tucker2>::with_dictionaries::<T>(this, a1, a2) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2Model<T>) -> &'this DMatrix<T> { <Tucker2Model<T>>::spectral_atoms(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2Model<T>) -> &'this DMatrix<T> { <Tucker2Model<T>>::temporal_atoms(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2Model<T>) -> &'this Tucker2 { <Tucker2Model<T>>::settings(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2Model<T>, a1: &Clips<T>) -> Result<Vec<DMatrix<T>>> { <Tucker2Model<T>>::cores(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tucker2Model<T>, a1: &dyn Source<T>) -> Result<f64> { <Tucker2Model<T>>::objective(this, a1) } };
const _: () = { fn calls<T: Real>(a0: &Tucker2, a1: &dyn Source<T>, a2: &Context) -> Result<Tucker2Trainer<T>> { <Tucker2Trainer<T>>::new(a0, a1, a2) } };
const _: () = { fn calls<T: Real>(a0: &Tucker2Model<T>, a1: usize, a2: usize, a3: &Context) -> Result<Tucker2Trainer<T>> { <Tucker2Trainer<T>>::resume(a0, a1, a2, a3) } };
const _: () = { fn calls<T: Real>(this: SparseTrainer<T>) -> Fitted<SparseCoder<T>> { <SparseTrainer<T>>::finish(this) } };
const _: () = { fn calls<T: Real>(this: Tucker2Trainer<T>) -> Fitted<Tucker2Model<T>> { <Tucker2Trainer<T>>::finish(this) } };
const _: () = { fn defaults(it: ClusteredNmfModel) -> ClusteredNmfModel<f32> { it } };
const _: () = { fn defaults(it: ConvNmfModel) -> ConvNmfModel<f32> { it } };
const _: () = { fn defaults(it: KMeansModel) -> KMeansModel<f32> { it } };
const _: () = { fn defaults(it: KernelNmfModel) -> KernelNmfModel<f32> { it } };
const _: () = { fn defaults(it: KernelPcaModel) -> KernelPcaModel<f32> { it } };
const _: () = { fn defaults(it: NmfModel) -> NmfModel<f32> { it } };
const _: () = { fn defaults(it: PatchDictionaryModel) -> PatchDictionaryModel<f32> { it } };
const _: () = { fn defaults(it: PcaModel) -> PcaModel<f32> { it } };
const _: () = { fn defaults(it: SparseCoder) -> SparseCoder<f32> { it } };
const _: () = { fn defaults(it: SparseNmfModel) -> SparseNmfModel<f32> { it } };
const _: () = { fn defaults(it: SparseTrainer) -> SparseTrainer<f32> { it } };
const _: () = { fn defaults(it: Tucker2Model) -> Tucker2Model<f32> { it } };
const _: () = { fn defaults(it: Tucker2Trainer) -> Tucker2Trainer<f32> { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl Clone { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl Default { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl Send { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl Sync { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl Unpin { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: ClusteredNmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: ConvNmf) -> impl Clone { it } };
const _: () = { fn implements(it: ConvNmf) -> impl Default { it } };
const _: () = { fn implements(it: ConvNmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: ConvNmf) -> impl Send { it } };
const _: () = { fn implements(it: ConvNmf) -> impl Sync { it } };
const _: () = { fn implements(it: ConvNmf) -> impl Unpin { it } };
const _: () = { fn implements(it: ConvNmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: ConvNmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: ElasticNet) -> impl Clone { it } };
const _: () = { fn implements(it: ElasticNet) -> impl Default { it } };
const _: () = { fn implements(it: ElasticNet) -> impl PartialEq { it } };
const _: () = { fn implements(it: ElasticNet) -> impl Send { it } };
const _: () = { fn implements(it: ElasticNet) -> impl Sync { it } };
const _: () = { fn implements(it: ElasticNet) -> impl Unpin { it } };
const _: () = { fn implements(it: ElasticNet) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: ElasticNet) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: KMeans) -> impl Clone { it } };
const _: () = { fn implements(it: KMeans) -> impl Default { it } };
const _: () = { fn implements(it: KMeans) -> impl PartialEq { it } };
const _: () = { fn implements(it: KMeans) -> impl Send { it } };
const _: () = { fn implements(it: KMeans) -> impl Sync { it } };
const _: () = { fn implements(it: KMeans) -> impl Unpin { it } };
const _: () = { fn implements(it: KMeans) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: KMeans) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: KernelNmf) -> impl Clone { it } };
const _: () = { fn implements(it: KernelNmf) -> impl Default { it } };
const _: () = { fn implements(it: KernelNmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: KernelNmf) -> impl Send { it } };
const _: () = { fn implements(it: KernelNmf) -> impl Sync { it } };
const _: () = { fn implements(it: KernelNmf) -> impl Unpin { it } };
const _: () = { fn implements(it: KernelNmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: KernelNmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: KernelPca) -> impl Clone { it } };
const _: () = { fn implements(it: KernelPca) -> impl Default { it } };
const _: () = { fn implements(it: KernelPca) -> impl PartialEq { it } };
const _: () = { fn implements(it: KernelPca) -> impl Send { it } };
const _: () = { fn implements(it: KernelPca) -> impl Sync { it } };
const _: () = { fn implements(it: KernelPca) -> impl Unpin { it } };
const _: () = { fn implements(it: KernelPca) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: KernelPca) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Nmf) -> impl Clone { it } };
const _: () = { fn implements(it: Nmf) -> impl Default { it } };
const _: () = { fn implements(it: Nmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: Nmf) -> impl Send { it } };
const _: () = { fn implements(it: Nmf) -> impl Sync { it } };
const _: () = { fn implements(it: Nmf) -> impl Unpin { it } };
const _: () = { fn implements(it: Nmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Nmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: NmfStart) -> impl Clone { it } };
const _: () = { fn implements(it: NmfStart) -> impl Copy { it } };
const _: () = { fn implements(it: NmfStart) -> impl Eq { it } };
const _: () = { fn implements(it: NmfStart) -> impl PartialEq { it } };
const _: () = { fn implements(it: NmfStart) -> impl Send { it } };
const _: () = { fn implements(it: NmfStart) -> impl Sync { it } };
const _: () = { fn implements(it: NmfStart) -> impl Unpin { it } };
const _: () = { fn implements(it: NmfStart) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: NmfStart) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl Clone { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl Default { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl PartialEq { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl Send { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl Sync { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl Unpin { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: PatchDictionary) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Pca) -> impl Clone { it } };
const _: () = { fn implements(it: Pca) -> impl Default { it } };
const _: () = { fn implements(it: Pca) -> impl PartialEq { it } };
const _: () = { fn implements(it: Pca) -> impl Send { it } };
const _: () = { fn implements(it: Pca) -> impl Sync { it } };
const _: () = { fn implements(it: Pca) -> impl Unpin { it } };
const _: () = { fn implements(it: Pca) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Pca) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: SparseNmf) -> impl Clone { it } };
const _: () = { fn implements(it: SparseNmf) -> impl Default { it } };
const _: () = { fn implements(it: SparseNmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: SparseNmf) -> impl Send { it } };
const _: () = { fn implements(it: SparseNmf) -> impl Sync { it } };
const _: () = { fn implements(it: SparseNmf) -> impl Unpin { it } };
const _: () = { fn implements(it: SparseNmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: SparseNmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: SparsePca) -> impl Clone { it } };
const _: () = { fn implements(it: SparsePca) -> impl Default { it } };
const _: () = { fn implements(it: SparsePca) -> impl PartialEq { it } };
const _: () = { fn implements(it: SparsePca) -> impl Send { it } };
const _: () = { fn implements(it: SparsePca) -> impl Sync { it } };
const _: () = { fn implements(it: SparsePca) -> impl Unpin { it } };
const _: () = { fn implements(it: SparsePca) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: SparsePca) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Tucker2) -> impl Clone { it } };
const _: () = { fn implements(it: Tucker2) -> impl Default { it } };
const _: () = { fn implements(it: Tucker2) -> impl PartialEq { it } };
const _: () = { fn implements(it: Tucker2) -> impl Send { it } };
const _: () = { fn implements(it: Tucker2) -> impl Sync { it } };
const _: () = { fn implements(it: Tucker2) -> impl Unpin { it } };
const _: () = { fn implements(it: Tucker2) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Tucker2) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<'de>(it: ClusteredNmf) -> impl serde::Deserialize<'de> where ClusteredNmf: Default { it } };
const _: () = { fn implements<'de>(it: ConvNmf) -> impl serde::Deserialize<'de> where ConvNmf: Default { it } };
const _: () = { fn implements<'de>(it: ElasticNet) -> impl serde::Deserialize<'de> where ElasticNet: Default { it } };
const _: () = { fn implements<'de>(it: KMeans) -> impl serde::Deserialize<'de> where KMeans: Default { it } };
const _: () = { fn implements<'de>(it: KernelNmf) -> impl serde::Deserialize<'de> where KernelNmf: Default { it } };
const _: () = { fn implements<'de>(it: KernelPca) -> impl serde::Deserialize<'de> where KernelPca: Default { it } };
const _: () = { fn implements<'de>(it: Nmf) -> impl serde::Deserialize<'de> where Nmf: Default { it } };
const _: () = { fn implements<'de>(it: NmfStart) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: PatchDictionary) -> impl serde::Deserialize<'de> where PatchDictionary: Default { it } };
const _: () = { fn implements<'de>(it: Pca) -> impl serde::Deserialize<'de> where Pca: Default { it } };
const _: () = { fn implements<'de>(it: SparseNmf) -> impl serde::Deserialize<'de> where SparseNmf: Default { it } };
const _: () = { fn implements<'de>(it: SparsePca) -> impl serde::Deserialize<'de> where SparsePca: Default { it } };
const _: () = { fn implements<'de>(it: Tucker2) -> impl serde::Deserialize<'de> where Tucker2: Default { it } };
const _: () = { fn implements<M, T>(it: Factors<M, T>) -> impl Send where M: Send, T: Send { it } };
const _: () = { fn implements<M, T>(it: Factors<M, T>) -> impl Sync where M: Sync, T: Sync { it } };
const _: () = { fn implements<M, T>(it: Factors<M, T>) -> impl Unpin where M: Unpin, T: Unpin { it } };
const _: () = { fn implements<M: Clone, T: Clone>(it: Factors<M, T>) -> impl Clone { it } };
const _: () = { fn implements<M: std::fmt::Debug, T: std::fmt::Debug>(it: Factors<M, T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: Clone + Real>(it: ClusteredNmfModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: ConvNmfModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: KMeansModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: KernelNmfModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: KernelPcaModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: NmfModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: PcaModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: SparseCoder<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: SparseNmfModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone + Real>(it: SparseTrainer<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: PatchDictionaryModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Tucker2Model<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Tucker2Trainer<T>) -> impl Clone { it } };
const _: () = { fn implements<T: PartialEq + Real>(it: ClusteredNmfModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq + Real>(it: ConvNmfModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq + Real>(it: KMeansModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq + Real>(it: NmfModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq>(it: PatchDictionaryModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmf) -> impl Fit<T, Model = ClusteredNmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: ClusteredNmfModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: ConvNmf) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: ConvNmf) -> impl Fit<T, Model = ConvNmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: ConvNmfModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: KMeans) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: KMeans) -> impl Fit<T, Model = KMeansModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: KMeansModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: KernelNmf) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: KernelNmf) -> impl Fit<T, Model = KernelNmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: KernelNmfModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: KernelPca) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: KernelPca) -> impl Fit<T, Model = KernelPcaModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: KernelPcaModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: Nmf) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: Nmf) -> impl Fit<T, Model = NmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: NmfModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: PatchDictionary) -> impl Fit<T, Model = PatchDictionaryModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: PatchDictionaryModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: PatchDictionaryModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: PatchDictionaryModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Pca) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: Pca) -> impl Fit<T, Model = PcaModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: PcaModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: SparseCoder<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: SparseNmf) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: SparseNmf) -> impl Fit<T, Model = SparseNmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: SparseNmfModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: SparsePca) -> impl Factorize<T> { it } };
const _: () = { fn implements<T: Real>(it: SparsePca) -> impl Fit<T, Model = SparseCoder<T>> { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Trainer<T> { it } };
const _: () = { fn implements<T: Real>(it: SparseTrainer<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: Tucker2) -> impl Fit<T, Model = Tucker2Model<T>> { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Model<T>) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Model<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Model<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Trainer<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Trainer<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Tucker2Trainer<T>) -> impl Trainer<T> { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: ClusteredNmfModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: ConvNmfModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: KMeansModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: KernelNmfModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: KernelPcaModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: NmfModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: PcaModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: SparseCoder<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: SparseNmfModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: SparseTrainer<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: PatchDictionaryModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Tucker2Model<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Tucker2Trainer<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: PatchDictionaryModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: PatchDictionaryModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: PatchDictionaryModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: Tucker2Model<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Tucker2Model<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Tucker2Model<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: Tucker2Trainer<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Tucker2Trainer<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Tucker2Trainer<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implies<Own: Factorize<T>, T: Real>(it: Own) -> impl Fit<T, Model: Stage<T>> { it } };
const _: () = { fn object<T: Real>(it: &dyn Factorize<T, Model = ()>) {} };
const _: () = { fn shape(it: &ClusteredNmf) { match it { ClusteredNmf { atoms, atom_frames, local_atoms, segment_seconds, beta, iterations, tolerance, restarts, encoding_iterations, .. } => { let _: *const usize = atoms; let _: *const usize = atom_frames; let _: *const usize = local_atoms; let _: *const f64 = segment_seconds; let _: *const f64 = beta; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; let _: *const usize = encoding_iterations; } } } };
const _: () = { fn shape(it: &ConvNmf) { match it { ConvNmf { atoms, atom_frames, beta, iterations, tolerance, restarts, encoding_iterations, encoding_tolerance, .. } => { let _: *const usize = atoms; let _: *const usize = atom_frames; let _: *const f64 = beta; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; let _: *const usize = encoding_iterations; let _: *const f64 = encoding_tolerance; } } } };
const _: () = { fn shape(it: &ElasticNet) { match it { ElasticNet { sparsity, ridge, signed, .. } => { let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const bool = signed; } } } };
const _: () = { fn shape(it: &KMeans) { match it { KMeans { atoms, spherical, soft, iterations, tolerance, restarts, .. } => { let _: *const usize = atoms; let _: *const bool = spherical; let _: *const bool = soft; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; } } } };
const _: () = { fn shape(it: &KernelNmf) { match it { KernelNmf { atoms, gamma, landmarks, training_columns, sparsity, ridge, iterations, tolerance, .. } => { let _: *const usize = atoms; let _: *const Option<f64> = gamma; let _: *const Option<usize> = landmarks; let _: *const Option<usize> = training_columns; let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const usize = iterations; let _: *const f64 = tolerance; } } } };
const _: () = { fn shape(it: &KernelPca) { match it { KernelPca { atoms, gamma, landmarks, .. } => { let _: *const Option<usize> = atoms; let _: *const Option<f64> = gamma; let _: *const Option<usize> = landmarks; } } } };
const _: () = { fn shape(it: &Nmf) { match it { Nmf { atoms, beta, iterations, tolerance, restarts, start, encoding_iterations, encoding_tolerance, .. } => { let _: *const usize = atoms; let _: *const f64 = beta; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; let _: *const NmfStart = start; let _: *const usize = encoding_iterations; let _: *const f64 = encoding_tolerance; } } } };
const _: () = { fn shape(it: &NmfStart) { match it { NmfStart::Nndsvd => {} NmfStart::Random => {} _ => {} } } };
const _: () = { fn shape(it: &PatchDictionary) { match it { PatchDictionary { atoms, patch_bands, patch_frames, stride_bands, stride_frames, regions, contrast_floor, whitening_floor, patches, iterations, tolerance, .. } => { let _: *const usize = atoms; let _: *const usize = patch_bands; let _: *const usize = patch_frames; let _: *const usize = stride_bands; let _: *const usize = stride_frames; let _: *const usize = regions; let _: *const f64 = contrast_floor; let _: *const f64 = whitening_floor; let _: *const usize = patches; let _: *const usize = iterations; let _: *const f64 = tolerance; } } } };
const _: () = { fn shape(it: &Pca) { match it { Pca { atoms, .. } => { let _: *const Option<usize> = atoms; } } } };
const _: () = { fn shape(it: &SparseNmf) { match it { SparseNmf { atoms, beta, sparsity, ridge, iterations, tolerance, restarts, batch_columns, clip_columns, .. } => { let _: *const usize = atoms; let _: *const f64 = beta; let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; let _: *const usize = batch_columns; let _: *const Option<usize> = clip_columns; } } } };
const _: () = { fn shape(it: &SparsePca) { match it { SparsePca { atoms, sparsity, ridge, iterations, tolerance, restarts, batch_columns, clip_columns, .. } => { let _: *const usize = atoms; let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; let _: *const usize = batch_columns; let _: *const Option<usize> = clip_columns; } } } };
const _: () = { fn shape(it: &Tucker2) { match it { Tucker2 { atoms, time_atoms, frames, sparsity, ridge, spectral_penalty, temporal_penalty, iterations, tolerance, core_tolerance, online, batch_clips, epochs, .. } => { let _: *const usize = atoms; let _: *const usize = time_atoms; let _: *const Option<usize> = frames; let _: *const Option<f64> = sparsity; let _: *const f64 = ridge; let _: *const Option<f64> = spectral_penalty; let _: *const Option<f64> = temporal_penalty; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const f64 = core_tolerance; let _: *const Option<bool> = online; let _: *const usize = batch_clips; let _: *const usize = epochs; } } } };
const _: () = { fn shape<M, T>(it: &Factors<M, T>) { match it { Factors { model, activations, trace, .. } => { let _: *const M = model; let _: *const DMatrix<T> = activations; let _: *const Trace = trace; } } } };
const _: () = { fn shape<T: Real>(it: &ClusteredNmfModel<T>) { match it { ClusteredNmfModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &ConvNmfModel<T>) { match it { ConvNmfModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &KMeansModel<T>) { match it { KMeansModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &KernelNmfModel<T>) { match it { KernelNmfModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &KernelPcaModel<T>) { match it { KernelPcaModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &NmfModel<T>) { match it { NmfModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &PcaModel<T>) { match it { PcaModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &SparseCoder<T>) { match it { SparseCoder { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &SparseNmfModel<T>) { match it { SparseNmfModel { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &SparseTrainer<T>) { match it { SparseTrainer { .. } => { } } } };
const _: () = { fn shape<T>(it: &PatchDictionaryModel<T>) { match it { PatchDictionaryModel { .. } => { } } } };
const _: () = { fn shape<T>(it: &Tucker2Model<T>) { match it { Tucker2Model { .. } => { } } } };
const _: () = { fn shape<T>(it: &Tucker2Trainer<T>) { match it { Tucker2Trainer { .. } => { } } } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Factorize<T> for Own<Any> where Self: Fit<T, Model: Stage<T>> {  } };
const _: () = { struct Own<Any>(Any); impl<Any, T: Real> Factorize<T> for Own<Any> where Self: Fit<T, Model: Stage<T>> { fn factorize(self: &Self, _: DMatrix<T>, _: &Context) -> Result<Factors<Self::Model, T>> { panic!() } fn with_dictionary(self: &Self, _: DMatrix<T>) -> Result<Self::Model> { panic!() } } };
const _: () = { const VALUE: u64 = FORMAT_VERSION; };
const _: () = { fn calls() -> Option<Cache> { <Cache>::from_environment() } };
const _: () = { fn calls(a0: &State) -> Result<Vec<u8>> { to_bytes(a0) } };
const _: () = { fn calls(a0: &[std::path::PathBuf], a1: &Columns) -> Result<Vec<InputFile>> { expand_inputs(a0, a1) } };
const _: () = { fn calls(a0: &[u8]) -> Result<State> { from_bytes(a0) } };
const _: () = { fn calls(a0: &mut (impl std::io::Write + ?Sized), a1: impl IntoIterator<Item = impl AsRef<str>>) -> std::io::Result<()> { write_csv_row(a0, a1) } };
const _: () = { fn calls(a0: &str) -> std::borrow::Cow<'_, str> { csv_cell(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> Result<Header> { header(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> Result<State> { sonodict_io::model::read(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>) -> bool { is_npy(a0) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: &Columns) -> Result<Dataset> { <Dataset>::open(a0, a1) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: &State) -> Result<()> { sonodict_io::model::write(a0, a1) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: &str) -> Result<CacheKey> { <CacheKey>::new(a0, a1) } };
#[cfg(feature = "audio")] const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: Option<usize>) -> Result<Audio> { <Audio>::read(a0, a1) } };
#[cfg(feature = "audio")] const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: Option<usize>) -> Result<AudioReader> { <AudioReader>::open(a0, a1) } };
const _: () = { fn calls(a0: impl AsRef<std::path::Path>, a1: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> Result<()> { write_atomically(a0, a1) } };
const _: () = { fn calls(a0: impl Into<String>, a1: Vec<usize>, a2: Vec<usize>) -> Split { <Split>::new(a0, a1, a2) } };
const _: () = { fn calls(a0: impl Into<std::path::PathBuf>, a1: std::time::Duration) -> CheckpointFolder { <CheckpointFolder>::new(a0, a1) } };
const _: () = { fn calls(a0: impl Into<std::path::PathBuf>, a1: u64) -> Cache { <Cache>::new(a0, a1) } };
const _: () = { fn calls(a0: impl IntoIterator<Item = impl AsRef<std::path::Path>>) -> Vec<String> { unique_stems(a0) } };
const _: () = { fn calls(this: Columns, a1: impl Into<String>) -> Columns { <Columns>::fold(this, a1) } };
const _: () = { fn calls(this: Columns, a1: impl Into<String>) -> Columns { <Columns>::group(this, a1) } };
const _: () = { fn calls(this: Columns, a1: impl Into<String>) -> Columns { <Columns>::label(this, a1) } };
const _: () = { fn calls(this: Columns, a1: impl Into<String>) -> Columns { <Columns>::path(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Cache, a1: &CacheKey) -> Option<(DMatrix<T>, Vec<String>)> { <Cache>::get::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Cache, a1: &CacheKey, a2: &DMatrix<T>, a3: &[String]) { <Cache>::put::<T>(this, a1, a2, a3) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut ColumnWriter<T>, a1: &[T]) -> Result<()> { <ColumnWriter<T>>::append_slice(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut ColumnWriter<T>, a1: DMatrixView<'_, T>) -> Result<()> { <ColumnWriter<T>>::append(this, a1) } };
#[cfg(feature = "audio")] const _: () = { fn calls<'this>(this: &'this AudioReader) -> &'this [String] { <AudioReader>::warnings(this) } };
#[cfg(feature = "audio")] const _: () = { fn calls<'this>(this: &'this AudioReader) -> Option<u64> { <AudioReader>::stated_frames(this) } };
#[cfg(feature = "audio")] const _: () = { fn calls<'this>(this: &'this AudioReader) -> u32 { <AudioReader>::rate_hz(this) } };
#[cfg(feature = "audio")] const _: () = { fn calls<'this>(this: &'this AudioReader) -> usize { <AudioReader>::channels(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> &'this Targets { <Dataset>::targets(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> &'this [Entry] { <Dataset>::entries(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> &'this [Split] { <Dataset>::splits(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> &'this [String] { <Dataset>::classes(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> &'this [String] { <Dataset>::warnings(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset) -> usize { <Dataset>::unlisted(this) } };
const _: () = { fn calls<'this>(this: &'this Dataset, a1: usize) -> Option<&'this str> { <Dataset>::group_name(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Header) -> bool { <Header>::is_f64(this) } };
#[cfg(feature = "audio")] const _: () = { fn calls<'this>(this: &'this mut AudioReader) -> Result<Option<&'this [f32]>> { <AudioReader>::next_block(this) } };
const _: () = { fn calls<'this>(this: &'this mut Dataset, a1: impl FnMut(usize, &Entry) -> bool) -> Result<()> { <Dataset>::retain(this, a1) } };
const _: () = { fn calls<T: Real>(a0: impl AsRef<std::path::Path>) -> Result<DMatrix<T>> { sonodict_io::npy::read::<T>(a0) } };
const _: () = { fn calls<T: Real>(a0: impl AsRef<std::path::Path>, a1: DMatrixView<'_, T>) -> Result<()> { sonodict_io::npy::write::<T>(a0, a1) } };
const _: () = { fn calls<T: Real>(a0: impl AsRef<std::path::Path>, a1: usize) -> Result<ColumnWriter<T>> { <ColumnWriter<T>>::create(a0, a1) } };
const _: () = { fn calls<T: Real>(this: ColumnWriter<T>) -> Result<()> { <ColumnWriter<T>>::finish(this) } };
const _: () = { fn calls<T: Real>(this: ColumnWriter<T>) -> Result<()> { <ColumnWriter<T>>::finish_transposed(this) } };
const _: () = { fn defaults(it: ColumnWriter) -> ColumnWriter<f32> { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl Clone { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl PartialEq { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl Send { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl Sync { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl Unpin { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: Audio) -> impl std::fmt::Debug { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: AudioReader) -> impl Send { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: AudioReader) -> impl Unpin { it } };
#[cfg(feature = "audio")] const _: () = { fn implements(it: AudioReader) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Cache) -> impl Clone { it } };
const _: () = { fn implements(it: Cache) -> impl Send { it } };
const _: () = { fn implements(it: Cache) -> impl Sync { it } };
const _: () = { fn implements(it: Cache) -> impl Unpin { it } };
const _: () = { fn implements(it: Cache) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: CacheKey) -> impl Clone { it } };
const _: () = { fn implements(it: CacheKey) -> impl Send { it } };
const _: () = { fn implements(it: CacheKey) -> impl Sync { it } };
const _: () = { fn implements(it: CacheKey) -> impl Unpin { it } };
const _: () = { fn implements(it: CacheKey) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: CheckpointFolder) -> impl Checkpoints { it } };
const _: () = { fn implements(it: CheckpointFolder) -> impl Send { it } };
const _: () = { fn implements(it: CheckpointFolder) -> impl Sync { it } };
const _: () = { fn implements(it: CheckpointFolder) -> impl Unpin { it } };
const _: () = { fn implements(it: CheckpointFolder) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Columns) -> impl Clone { it } };
const _: () = { fn implements(it: Columns) -> impl Default { it } };
const _: () = { fn implements(it: Columns) -> impl Eq { it } };
const _: () = { fn implements(it: Columns) -> impl PartialEq { it } };
const _: () = { fn implements(it: Columns) -> impl Send { it } };
const _: () = { fn implements(it: Columns) -> impl Sync { it } };
const _: () = { fn implements(it: Columns) -> impl Unpin { it } };
const _: () = { fn implements(it: Columns) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Dataset) -> impl Clone { it } };
const _: () = { fn implements(it: Dataset) -> impl PartialEq { it } };
const _: () = { fn implements(it: Dataset) -> impl Send { it } };
const _: () = { fn implements(it: Dataset) -> impl Sync { it } };
const _: () = { fn implements(it: Dataset) -> impl Unpin { it } };
const _: () = { fn implements(it: Dataset) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Entry) -> impl Clone { it } };
const _: () = { fn implements(it: Entry) -> impl Eq { it } };
const _: () = { fn implements(it: Entry) -> impl PartialEq { it } };
const _: () = { fn implements(it: Entry) -> impl Send { it } };
const _: () = { fn implements(it: Entry) -> impl Sync { it } };
const _: () = { fn implements(it: Entry) -> impl Unpin { it } };
const _: () = { fn implements(it: Entry) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Header) -> impl Clone { it } };
const _: () = { fn implements(it: Header) -> impl Copy { it } };
const _: () = { fn implements(it: Header) -> impl Eq { it } };
const _: () = { fn implements(it: Header) -> impl PartialEq { it } };
const _: () = { fn implements(it: Header) -> impl Send { it } };
const _: () = { fn implements(it: Header) -> impl Sync { it } };
const _: () = { fn implements(it: Header) -> impl Unpin { it } };
const _: () = { fn implements(it: Header) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: InputFile) -> impl Clone { it } };
const _: () = { fn implements(it: InputFile) -> impl Eq { it } };
const _: () = { fn implements(it: InputFile) -> impl PartialEq { it } };
const _: () = { fn implements(it: InputFile) -> impl Send { it } };
const _: () = { fn implements(it: InputFile) -> impl Sync { it } };
const _: () = { fn implements(it: InputFile) -> impl Unpin { it } };
const _: () = { fn implements(it: InputFile) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Split) -> impl Clone { it } };
const _: () = { fn implements(it: Split) -> impl Eq { it } };
const _: () = { fn implements(it: Split) -> impl PartialEq { it } };
const _: () = { fn implements(it: Split) -> impl Send { it } };
const _: () = { fn implements(it: Split) -> impl Sync { it } };
const _: () = { fn implements(it: Split) -> impl Unpin { it } };
const _: () = { fn implements(it: Split) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: ColumnWriter<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: ColumnWriter<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: ColumnWriter<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: ColumnWriter<T>) -> impl Unpin where T: Unpin { it } };
#[cfg(feature = "audio")] const _: () = { fn shape(it: &Audio) { match it { Audio { samples, rate_hz, warnings, .. } => { let _: *const Vec<f32> = samples; let _: *const u32 = rate_hz; let _: *const Vec<String> = warnings; } } } };
#[cfg(feature = "audio")] const _: () = { fn shape(it: &AudioReader) { match it { AudioReader { .. } => { } } } };
const _: () = { fn shape(it: &Cache) { match it { Cache { .. } => { } } } };
const _: () = { fn shape(it: &CacheKey) { match it { CacheKey { .. } => { } } } };
const _: () = { fn shape(it: &CheckpointFolder) { match it { CheckpointFolder { .. } => { } } } };
const _: () = { fn shape(it: &Columns) { match it { Columns { path, label, fold, group, .. } => { let _: *const Option<String> = path; let _: *const Option<String> = label; let _: *const Option<String> = fold; let _: *const Option<String> = group; } } } };
const _: () = { fn shape(it: &Dataset) { match it { Dataset { .. } => { } } } };
const _: () = { fn shape(it: &Entry) { match it { Entry { path, name, class, group, .. } => { let _: *const std::path::PathBuf = path; let _: *const String = name; let _: *const usize = class; let _: *const usize = group; } } } };
const _: () = { fn shape(it: &Header) { match it { Header { rows, columns, .. } => { let _: *const usize = rows; let _: *const usize = columns; } } } };
const _: () = { fn shape(it: &InputFile) { match it { InputFile { path, name, .. } => { let _: *const std::path::PathBuf = path; let _: *const String = name; } } } };
const _: () = { fn shape(it: &Split) { match it { Split { name, train, test, .. } => { let _: *const String = name; let _: *const Vec<usize> = train; let _: *const Vec<usize> = test; } } } };
const _: () = { fn shape<T>(it: &ColumnWriter<T>) { match it { ColumnWriter { .. } => { } } } };
const _: () = { fn calls(a0: &[f64], a1: &[bool], a2: usize) -> Result<f64> { calibration_error(a0, a1, a2) } };
const _: () = { fn calls(a0: &[f64], a1: &[f64], a2: f64) -> Result<PairedTest> { <PairedTest>::new(a0, a1, a2) } };
const _: () = { fn calls(a0: &[usize], a1: &[usize], a2: usize) -> Result<Scores> { <Scores>::new(a0, a1, a2) } };
const _: () = { fn calls(a0: Standardize, a1: usize) -> Result<StandardizeTrainer> { <StandardizeTrainer>::new(a0, a1) } };
const _: () = { fn calls(this: Discriminant, a1: f64) -> Discriminant { <Discriminant>::classifier_tolerance(this, a1) } };
const _: () = { fn calls(this: Discriminant, a1: f64) -> Discriminant { <Discriminant>::shrinkage(this, a1) } };
const _: () = { fn calls(this: Discriminant, a1: usize) -> Discriminant { <Discriminant>::classifier_iterations(this, a1) } };
const _: () = { fn calls(this: GaussianMixtures, a1: f64) -> GaussianMixtures { <GaussianMixtures>::classifier_tolerance(this, a1) } };
const _: () = { fn calls(this: GaussianMixtures, a1: f64) -> GaussianMixtures { <GaussianMixtures>::variance_floor(this, a1) } };
const _: () = { fn calls(this: GaussianMixtures, a1: usize) -> GaussianMixtures { <GaussianMixtures>::classifier_iterations(this, a1) } };
const _: () = { fn calls(this: GaussianMixtures, a1: usize) -> GaussianMixtures { <GaussianMixtures>::components(this, a1) } };
const _: () = { fn calls(this: Logistic, a1: bool) -> Logistic { <Logistic>::class_weights(this, a1) } };
const _: () = { fn calls(this: Logistic, a1: f64) -> Logistic { <Logistic>::c(this, a1) } };
const _: () = { fn calls(this: Logistic, a1: f64) -> Logistic { <Logistic>::classifier_tolerance(this, a1) } };
const _: () = { fn calls(this: Logistic, a1: usize) -> Logistic { <Logistic>::classifier_iterations(this, a1) } };
const _: () = { fn calls(this: Standardize, a1: bool) -> Standardize { <Standardize>::center(this, a1) } };
const _: () = { fn calls(this: Standardize, a1: f64) -> Standardize { <Standardize>::floor(this, a1) } };
const _: () = { fn calls(this: Svm, a1: Option<f64>) -> Svm { <Svm>::svm_gamma(this, a1) } };
const _: () = { fn calls(this: Svm, a1: bool) -> Svm { <Svm>::class_weights(this, a1) } };
const _: () = { fn calls(this: Svm, a1: f64) -> Svm { <Svm>::c(this, a1) } };
const _: () = { fn calls(this: Svm, a1: f64) -> Svm { <Svm>::classifier_tolerance(this, a1) } };
const _: () = { fn calls(this: Svm, a1: usize) -> Svm { <Svm>::cache_megabytes(this, a1) } };
const _: () = { fn calls<'this, Own: Objective<T>, T>(this: &'this Own, a1: &[T], a2: &mut [T]) -> f64 { <Own as Objective<T>>::evaluate(this, a1, a2) } };
const _: () = { fn calls<'this, Own: Objective<T>, T>(this: &'this Own, a1: &mut [T]) { <Own as Objective<T>>::precondition(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this GaussianMixturesModel<T>, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <GaussianMixturesModel<T>>::log_likelihoods(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Lbfgs<T>) -> &'this [T] { <Lbfgs<T>>::point(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this LogisticModel<T>) -> &'this DMatrix<T> { <LogisticModel<T>>::weights(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this LogisticModel<T>) -> &'this [T] { <LogisticModel<T>>::intercepts(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this StandardizeModel<T>) -> &'this [T] { <StandardizeModel<T>>::deviations(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this StandardizeModel<T>) -> &'this [T] { <StandardizeModel<T>>::means(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this StandardizeTrainer) -> Result<StandardizeModel<T>> { <StandardizeTrainer>::model::<T>(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SvmModel<T>) -> f64 { <SvmModel<T>>::gamma(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this SvmModel<T>, a1: DMatrixView<'_, T>) -> Result<DMatrix<T>> { <SvmModel<T>>::decision_values(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Lbfgs<T>) { <Lbfgs<T>>::objective_changed(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Lbfgs<T>, a1: &dyn Objective<T>) -> Option<f64> { <Lbfgs<T>>::step(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Lbfgs<T>, a1: &dyn Objective<T>) -> f64 { <Lbfgs<T>>::value(this, a1) } };
const _: () = { fn calls<T: Real>(a0: Vec<T>) -> Lbfgs<T> { <Lbfgs<T>>::new(a0) } };
const _: () = { fn defaults(it: GaussianMixturesModel) -> GaussianMixturesModel<f32> { it } };
const _: () = { fn defaults(it: Lbfgs) -> Lbfgs<f32> { it } };
const _: () = { fn defaults(it: LogisticModel) -> LogisticModel<f32> { it } };
const _: () = { fn defaults(it: StandardizeModel) -> StandardizeModel<f32> { it } };
const _: () = { fn defaults(it: SvmModel) -> SvmModel<f32> { it } };
const _: () = { fn implements(it: ClassScores) -> impl Clone { it } };
const _: () = { fn implements(it: ClassScores) -> impl PartialEq { it } };
const _: () = { fn implements(it: ClassScores) -> impl Send { it } };
const _: () = { fn implements(it: ClassScores) -> impl Sync { it } };
const _: () = { fn implements(it: ClassScores) -> impl Unpin { it } };
const _: () = { fn implements(it: ClassScores) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: ClassScores) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Discriminant) -> impl Clone { it } };
const _: () = { fn implements(it: Discriminant) -> impl Default { it } };
const _: () = { fn implements(it: Discriminant) -> impl PartialEq { it } };
const _: () = { fn implements(it: Discriminant) -> impl Send { it } };
const _: () = { fn implements(it: Discriminant) -> impl Sync { it } };
const _: () = { fn implements(it: Discriminant) -> impl Unpin { it } };
const _: () = { fn implements(it: Discriminant) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Discriminant) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl Clone { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl Default { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl PartialEq { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl Send { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl Sync { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl Unpin { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: GaussianMixtures) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Logistic) -> impl Clone { it } };
const _: () = { fn implements(it: Logistic) -> impl Default { it } };
const _: () = { fn implements(it: Logistic) -> impl PartialEq { it } };
const _: () = { fn implements(it: Logistic) -> impl Send { it } };
const _: () = { fn implements(it: Logistic) -> impl Sync { it } };
const _: () = { fn implements(it: Logistic) -> impl Unpin { it } };
const _: () = { fn implements(it: Logistic) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Logistic) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: PairedTest) -> impl Clone { it } };
const _: () = { fn implements(it: PairedTest) -> impl PartialEq { it } };
const _: () = { fn implements(it: PairedTest) -> impl Send { it } };
const _: () = { fn implements(it: PairedTest) -> impl Sync { it } };
const _: () = { fn implements(it: PairedTest) -> impl Unpin { it } };
const _: () = { fn implements(it: PairedTest) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: PairedTest) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Scores) -> impl Clone { it } };
const _: () = { fn implements(it: Scores) -> impl PartialEq { it } };
const _: () = { fn implements(it: Scores) -> impl Send { it } };
const _: () = { fn implements(it: Scores) -> impl Sync { it } };
const _: () = { fn implements(it: Scores) -> impl Unpin { it } };
const _: () = { fn implements(it: Scores) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Scores) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Standardize) -> impl Clone { it } };
const _: () = { fn implements(it: Standardize) -> impl Default { it } };
const _: () = { fn implements(it: Standardize) -> impl PartialEq { it } };
const _: () = { fn implements(it: Standardize) -> impl Send { it } };
const _: () = { fn implements(it: Standardize) -> impl Sync { it } };
const _: () = { fn implements(it: Standardize) -> impl Unpin { it } };
const _: () = { fn implements(it: Standardize) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Standardize) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Clone { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Restore { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Save { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Send { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Sync { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl Unpin { it } };
const _: () = { fn implements(it: StandardizeTrainer) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Svm) -> impl Clone { it } };
const _: () = { fn implements(it: Svm) -> impl Default { it } };
const _: () = { fn implements(it: Svm) -> impl PartialEq { it } };
const _: () = { fn implements(it: Svm) -> impl Send { it } };
const _: () = { fn implements(it: Svm) -> impl Sync { it } };
const _: () = { fn implements(it: Svm) -> impl Unpin { it } };
const _: () = { fn implements(it: Svm) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Svm) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<'de>(it: ClassScores) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Discriminant) -> impl serde::Deserialize<'de> where Discriminant: Default { it } };
const _: () = { fn implements<'de>(it: GaussianMixtures) -> impl serde::Deserialize<'de> where GaussianMixtures: Default { it } };
const _: () = { fn implements<'de>(it: Logistic) -> impl serde::Deserialize<'de> where Logistic: Default { it } };
const _: () = { fn implements<'de>(it: PairedTest) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Scores) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Standardize) -> impl serde::Deserialize<'de> where Standardize: Default { it } };
const _: () = { fn implements<'de>(it: Svm) -> impl serde::Deserialize<'de> where Svm: Default { it } };
const _: () = { fn implements<T, F: Fn(&[T], &mut [T]) -> f64>(it: F) -> impl Objective<T> { it } };
const _: () = { fn implements<T: Clone>(it: GaussianMixturesModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: Lbfgs<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: LogisticModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: StandardizeModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: SvmModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: PartialEq>(it: GaussianMixturesModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq>(it: LogisticModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq>(it: StandardizeModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: PartialEq>(it: SvmModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: Real>(it: Discriminant) -> impl Fit<T, Model = LogisticModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: GaussianMixtures) -> impl Fit<T, Model = GaussianMixturesModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: GaussianMixturesModel<T>) -> impl Classifier<T> { it } };
const _: () = { fn implements<T: Real>(it: GaussianMixturesModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: GaussianMixturesModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Lbfgs<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: Lbfgs<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Logistic) -> impl Fit<T, Model = LogisticModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: LogisticModel<T>) -> impl Classifier<T> { it } };
const _: () = { fn implements<T: Real>(it: LogisticModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: LogisticModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: Standardize) -> impl Fit<T, Model = StandardizeModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: StandardizeModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: StandardizeModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: StandardizeModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: StandardizeTrainer) -> impl Trainer<T> { it } };
const _: () = { fn implements<T: Real>(it: Svm) -> impl Fit<T, Model = SvmModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: SvmModel<T>) -> impl Classifier<T> { it } };
const _: () = { fn implements<T: Real>(it: SvmModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: SvmModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: GaussianMixturesModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: Lbfgs<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: LogisticModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: StandardizeModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: SvmModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: GaussianMixturesModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: GaussianMixturesModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: GaussianMixturesModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: Lbfgs<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: Lbfgs<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: Lbfgs<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: LogisticModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: LogisticModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: LogisticModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: StandardizeModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: StandardizeModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: StandardizeModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T>(it: SvmModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: SvmModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: SvmModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn object<T>(it: &dyn Objective<T>) {} };
const _: () = { fn shape(it: &ClassScores) { match it { ClassScores { precision, recall, f1, support, .. } => { let _: *const f64 = precision; let _: *const f64 = recall; let _: *const f64 = f1; let _: *const usize = support; } } } };
const _: () = { fn shape(it: &Discriminant) { match it { Discriminant { shrinkage, classifier_iterations, classifier_tolerance, .. } => { let _: *const f64 = shrinkage; let _: *const usize = classifier_iterations; let _: *const f64 = classifier_tolerance; } } } };
const _: () = { fn shape(it: &GaussianMixtures) { match it { GaussianMixtures { components, variance_floor, classifier_iterations, classifier_tolerance, .. } => { let _: *const usize = components; let _: *const f64 = variance_floor; let _: *const usize = classifier_iterations; let _: *const f64 = classifier_tolerance; } } } };
const _: () = { fn shape(it: &Logistic) { match it { Logistic { c, class_weights, classifier_iterations, classifier_tolerance, .. } => { let _: *const f64 = c; let _: *const bool = class_weights; let _: *const usize = classifier_iterations; let _: *const f64 = classifier_tolerance; } } } };
const _: () = { fn shape(it: &PairedTest) { match it { PairedTest { mean_difference, p_value, corrected_p_value, .. } => { let _: *const f64 = mean_difference; let _: *const f64 = p_value; let _: *const f64 = corrected_p_value; } } } };
const _: () = { fn shape(it: &Scores) { match it { Scores { accuracy, balanced_accuracy, macro_f1, per_class, confusion, .. } => { let _: *const f64 = accuracy; let _: *const f64 = balanced_accuracy; let _: *const f64 = macro_f1; let _: *const Vec<ClassScores> = per_class; let _: *const Vec<Vec<usize>> = confusion; } } } };
const _: () = { fn shape(it: &Standardize) { match it { Standardize { center, floor, .. } => { let _: *const bool = center; let _: *const f64 = floor; } } } };
const _: () = { fn shape(it: &StandardizeTrainer) { match it { StandardizeTrainer { .. } => { } } } };
const _: () = { fn shape(it: &Svm) { match it { Svm { c, svm_gamma, class_weights, classifier_tolerance, cache_megabytes, .. } => { let _: *const f64 = c; let _: *const Option<f64> = svm_gamma; let _: *const bool = class_weights; let _: *const f64 = classifier_tolerance; let _: *const usize = cache_megabytes; } } } };
const _: () = { fn shape<T>(it: &GaussianMixturesModel<T>) { match it { GaussianMixturesModel { .. } => { } } } };
const _: () = { fn shape<T>(it: &Lbfgs<T>) { match it { Lbfgs { .. } => { } } } };
const _: () = { fn shape<T>(it: &LogisticModel<T>) { match it { LogisticModel { .. } => { } } } };
const _: () = { fn shape<T>(it: &StandardizeModel<T>) { match it { StandardizeModel { .. } => { } } } };
const _: () = { fn shape<T>(it: &SvmModel<T>) { match it { SvmModel { .. } => { } } } };
const _: () = { struct Own<Any>(Any); impl<Any, T> Objective<T> for Own<Any> where Self:  { fn evaluate(self: &Self, _: &[T], _: &mut [T]) -> f64 { panic!() } fn precondition(self: &Self, _: &mut [T]) -> () { panic!() } } };
const _: () = { struct Own<Any>(Any); impl<Any, T> Objective<T> for Own<Any> where Self:  { fn evaluate(self: &Self, _: &[T], _: &mut [T]) -> f64 { panic!() } } };
const _: () = { fn calls(this: Mlp, a1: Vec<usize>) -> Mlp { <Mlp>::hidden_units(this, a1) } };
const _: () = { fn calls(this: Mlp, a1: f64) -> Mlp { <Mlp>::dropout(this, a1) } };
const _: () = { fn calls(this: Mlp, a1: f64) -> Mlp { <Mlp>::learning_rate(this, a1) } };
const _: () = { fn calls(this: Mlp, a1: usize) -> Mlp { <Mlp>::batch_columns(this, a1) } };
const _: () = { fn calls(this: Mlp, a1: usize) -> Mlp { <Mlp>::epochs(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: f64) -> SupervisedNmf { <SupervisedNmf>::label_weight(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: f64) -> SupervisedNmf { <SupervisedNmf>::ridge(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: f64) -> SupervisedNmf { <SupervisedNmf>::sparsity(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: f64) -> SupervisedNmf { <SupervisedNmf>::tolerance(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: usize) -> SupervisedNmf { <SupervisedNmf>::atoms(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: usize) -> SupervisedNmf { <SupervisedNmf>::iterations(this, a1) } };
const _: () = { fn calls(this: SupervisedNmf, a1: usize) -> SupervisedNmf { <SupervisedNmf>::restarts(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: Option<f64>) -> SupervisedTucker2 { <SupervisedTucker2>::label_penalty(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: Option<f64>) -> SupervisedTucker2 { <SupervisedTucker2>::sparsity(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: Option<f64>) -> SupervisedTucker2 { <SupervisedTucker2>::spectral_penalty(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: Option<f64>) -> SupervisedTucker2 { <SupervisedTucker2>::temporal_penalty(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: Option<usize>) -> SupervisedTucker2 { <SupervisedTucker2>::frames(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: f64) -> SupervisedTucker2 { <SupervisedTucker2>::core_tolerance(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: f64) -> SupervisedTucker2 { <SupervisedTucker2>::label_weight(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: f64) -> SupervisedTucker2 { <SupervisedTucker2>::ridge(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: f64) -> SupervisedTucker2 { <SupervisedTucker2>::tolerance(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: usize) -> SupervisedTucker2 { <SupervisedTucker2>::atoms(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: usize) -> SupervisedTucker2 { <SupervisedTucker2>::iterations(this, a1) } };
const _: () = { fn calls(this: SupervisedTucker2, a1: usize) -> SupervisedTucker2 { <SupervisedTucker2>::time_atoms(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: TdlGradient) -> Tdl { <Tdl>::gradient(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: TdlUpdate) -> Tdl { <Tdl>::update(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: Vec<Pooling>) -> Tdl { <Tdl>::pooling(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: bool) -> Tdl { <Tdl>::signed(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: f64) -> Tdl { <Tdl>::c(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: f64) -> Tdl { <Tdl>::ridge(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: f64) -> Tdl { <Tdl>::sparsity(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: f64) -> Tdl { <Tdl>::step_size(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: f64) -> Tdl { <Tdl>::tolerance(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: usize) -> Tdl { <Tdl>::atoms(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: usize) -> Tdl { <Tdl>::batch_columns(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: usize) -> Tdl { <Tdl>::iterations(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: usize) -> Tdl { <Tdl>::restarts(this, a1) } };
const _: () = { fn calls(this: Tdl, a1: usize) -> Tdl { <Tdl>::start_iterations(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Tdl, a1: &dyn Source<T>, a2: &Context) -> Result<TdlTrainer<T>> { <Tdl>::trainer::<T>(this, a1, a2) } };
const _: () = { fn calls<T: Real>(this: TdlTrainer<T>) -> Fitted<SparseCoder<T>> { <TdlTrainer<T>>::finish(this) } };
const _: () = { fn defaults(it: MlpModel) -> MlpModel<f32> { it } };
const _: () = { fn defaults(it: TdlTrainer) -> TdlTrainer<f32> { it } };
const _: () = { fn implements(it: Mlp) -> impl Clone { it } };
const _: () = { fn implements(it: Mlp) -> impl Default { it } };
const _: () = { fn implements(it: Mlp) -> impl PartialEq { it } };
const _: () = { fn implements(it: Mlp) -> impl Send { it } };
const _: () = { fn implements(it: Mlp) -> impl Sync { it } };
const _: () = { fn implements(it: Mlp) -> impl Unpin { it } };
const _: () = { fn implements(it: Mlp) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Mlp) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl Clone { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl Default { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl PartialEq { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl Send { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl Sync { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl Unpin { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: SupervisedNmf) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl Clone { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl Default { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl PartialEq { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl Send { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl Sync { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl Unpin { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: SupervisedTucker2) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Tdl) -> impl Clone { it } };
const _: () = { fn implements(it: Tdl) -> impl Default { it } };
const _: () = { fn implements(it: Tdl) -> impl PartialEq { it } };
const _: () = { fn implements(it: Tdl) -> impl Send { it } };
const _: () = { fn implements(it: Tdl) -> impl Sync { it } };
const _: () = { fn implements(it: Tdl) -> impl Unpin { it } };
const _: () = { fn implements(it: Tdl) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Tdl) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Clone { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Copy { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Eq { it } };
const _: () = { fn implements(it: TdlGradient) -> impl PartialEq { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Send { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Sync { it } };
const _: () = { fn implements(it: TdlGradient) -> impl Unpin { it } };
const _: () = { fn implements(it: TdlGradient) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: TdlGradient) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Clone { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Copy { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Eq { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl PartialEq { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Send { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Sync { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl Unpin { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: TdlUpdate) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<'de>(it: Mlp) -> impl serde::Deserialize<'de> where Mlp: Default { it } };
const _: () = { fn implements<'de>(it: SupervisedNmf) -> impl serde::Deserialize<'de> where SupervisedNmf: Default { it } };
const _: () = { fn implements<'de>(it: SupervisedTucker2) -> impl serde::Deserialize<'de> where SupervisedTucker2: Default { it } };
const _: () = { fn implements<'de>(it: Tdl) -> impl serde::Deserialize<'de> where Tdl: Default { it } };
const _: () = { fn implements<'de>(it: TdlGradient) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: TdlUpdate) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<T: Clone + Real>(it: TdlTrainer<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Clone>(it: MlpModel<T>) -> impl Clone { it } };
const _: () = { fn implements<T: PartialEq>(it: MlpModel<T>) -> impl PartialEq { it } };
const _: () = { fn implements<T: Real>(it: Mlp) -> impl Fit<T, Model = MlpModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: MlpModel<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: MlpModel<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: MlpModel<T>) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: SupervisedNmf) -> impl Fit<T, Model = SparseNmfModel<T>> { it } };
const _: () = { fn implements<T: Real>(it: SupervisedTucker2) -> impl Fit<T, Model = Tucker2Model<T>> { it } };
const _: () = { fn implements<T: Real>(it: Tdl) -> impl Fit<T, Model = SparseCoder<T>> { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Restore { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Save { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Trainer<T> { it } };
const _: () = { fn implements<T: Real>(it: TdlTrainer<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: std::fmt::Debug + Real>(it: TdlTrainer<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: std::fmt::Debug>(it: MlpModel<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T>(it: MlpModel<T>) -> impl Send where T: Send { it } };
const _: () = { fn implements<T>(it: MlpModel<T>) -> impl Sync where T: Sync { it } };
const _: () = { fn implements<T>(it: MlpModel<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn shape(it: &Mlp) { match it { Mlp { hidden_units, epochs, dropout, learning_rate, batch_columns, .. } => { let _: *const Vec<usize> = hidden_units; let _: *const usize = epochs; let _: *const f64 = dropout; let _: *const f64 = learning_rate; let _: *const usize = batch_columns; } } } };
const _: () = { fn shape(it: &SupervisedNmf) { match it { SupervisedNmf { atoms, sparsity, ridge, label_weight, iterations, tolerance, restarts, .. } => { let _: *const usize = atoms; let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const f64 = label_weight; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = restarts; } } } };
const _: () = { fn shape(it: &SupervisedTucker2) { match it { SupervisedTucker2 { atoms, time_atoms, frames, sparsity, ridge, spectral_penalty, temporal_penalty, label_weight, label_penalty, iterations, tolerance, core_tolerance, .. } => { let _: *const usize = atoms; let _: *const usize = time_atoms; let _: *const Option<usize> = frames; let _: *const Option<f64> = sparsity; let _: *const f64 = ridge; let _: *const Option<f64> = spectral_penalty; let _: *const Option<f64> = temporal_penalty; let _: *const f64 = label_weight; let _: *const Option<f64> = label_penalty; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const f64 = core_tolerance; } } } };
const _: () = { fn shape(it: &Tdl) { match it { Tdl { atoms, sparsity, ridge, signed, pooling, c, gradient, update, step_size, iterations, tolerance, start_iterations, restarts, batch_columns, .. } => { let _: *const usize = atoms; let _: *const f64 = sparsity; let _: *const f64 = ridge; let _: *const bool = signed; let _: *const Vec<Pooling> = pooling; let _: *const f64 = c; let _: *const TdlGradient = gradient; let _: *const TdlUpdate = update; let _: *const f64 = step_size; let _: *const usize = iterations; let _: *const f64 = tolerance; let _: *const usize = start_iterations; let _: *const usize = restarts; let _: *const usize = batch_columns; } } } };
const _: () = { fn shape(it: &TdlGradient) { match it { TdlGradient::Clip => {} TdlGradient::Slice => {} _ => {} } } };
const _: () = { fn shape(it: &TdlUpdate) { match it { TdlUpdate::Lbfgs => {} TdlUpdate::Stochastic => {} _ => {} } } };
const _: () = { fn shape<T: Real>(it: &TdlTrainer<T>) { match it { TdlTrainer { .. } => { } } } };
const _: () = { fn shape<T>(it: &MlpModel<T>) { match it { MlpModel { .. } => { } } } };
const _: () = { fn calls(this: Compress, a1: Compression) -> Compress { <Compress>::compression(this, a1) } };
const _: () = { fn calls(this: Compress, a1: f64) -> Compress { <Compress>::exponent(this, a1) } };
const _: () = { fn calls(this: Compress, a1: f64) -> Compress { <Compress>::floor_db(this, a1) } };
const _: () = { fn calls(this: Compress, a1: f64) -> Compress { <Compress>::pcen_bias(this, a1) } };
const _: () = { fn calls(this: Compress, a1: f64) -> Compress { <Compress>::pcen_gain(this, a1) } };
const _: () = { fn calls(this: Compress, a1: f64) -> Compress { <Compress>::pcen_seconds(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: CqtMode) -> Cqt { <Cqt>::mode(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: bool) -> Cqt { <Cqt>::rescale(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: f64) -> Cqt { <Cqt>::fmax_hz(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: f64) -> Cqt { <Cqt>::fmin_hz(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: f64) -> Cqt { <Cqt>::hop_seconds(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: f64) -> Cqt { <Cqt>::q_scale(this, a1) } };
const _: () = { fn calls(this: Cqt, a1: usize) -> Cqt { <Cqt>::bands_per_octave(this, a1) } };
const _: () = { fn calls(this: Describe, a1: Option<f64>) -> Describe { <Describe>::slice_seconds(this, a1) } };
const _: () = { fn calls(this: Describe, a1: Vec<Descriptor>) -> Describe { <Describe>::descriptors(this, a1) } };
const _: () = { fn calls(this: Describe, a1: usize) -> Describe { <Describe>::modulation_octaves(this, a1) } };
const _: () = { fn calls(this: DropSilence, a1: f64) -> DropSilence { <DropSilence>::silence_db(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: f64) -> HogSpd { <HogSpd>::floor_db(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::cell_pixels(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::directions(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::image_bands(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::image_frames(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::levels(this, a1) } };
const _: () = { fn calls(this: HogSpd, a1: usize) -> HogSpd { <HogSpd>::smoothing_passes(this, a1) } };
const _: () = { fn calls(this: Level, a1: f64) -> Level { <Level>::level_share(this, a1) } };
const _: () = { fn calls(this: Mel, a1: Option<f64>) -> Mel { <Mel>::window_seconds(this, a1) } };
const _: () = { fn calls(this: Mel, a1: bool) -> Mel { <Mel>::rescale(this, a1) } };
const _: () = { fn calls(this: Mel, a1: f64) -> Mel { <Mel>::fmax_hz(this, a1) } };
const _: () = { fn calls(this: Mel, a1: f64) -> Mel { <Mel>::fmin_hz(this, a1) } };
const _: () = { fn calls(this: Mel, a1: f64) -> Mel { <Mel>::hop_seconds(this, a1) } };
const _: () = { fn calls(this: Mel, a1: usize) -> Mel { <Mel>::bands(this, a1) } };
const _: () = { fn calls(this: Mfcc, a1: f64) -> Mfcc { <Mfcc>::floor_db(this, a1) } };
const _: () = { fn calls(this: Mfcc, a1: usize) -> Mfcc { <Mfcc>::coefficients(this, a1) } };
const _: () = { fn calls(this: Mfcc, a1: usize) -> Mfcc { <Mfcc>::difference_frames(this, a1) } };
const _: () = { fn calls(this: Mfcc, a1: usize) -> Mfcc { <Mfcc>::differences(this, a1) } };
const _: () = { fn calls(this: Patches, a1: usize) -> Patches { <Patches>::patch_frames(this, a1) } };
const _: () = { fn calls(this: Patches, a1: usize) -> Patches { <Patches>::stride_frames(this, a1) } };
const _: () = { fn calls(this: Resize, a1: Option<usize>) -> Resize { <Resize>::resize_bands(this, a1) } };
const _: () = { fn calls(this: Resize, a1: usize) -> Resize { <Resize>::resize_frames(this, a1) } };
const _: () = { fn calls(this: Segments, a1: Vec<Pooling>) -> Segments { <Segments>::pooling(this, a1) } };
const _: () = { fn calls(this: Segments, a1: usize) -> Segments { <Segments>::segments(this, a1) } };
const _: () = { fn calls(this: Slice, a1: f64) -> Slice { <Slice>::slice_seconds(this, a1) } };
const _: () = { fn calls(this: TimeScales, a1: Vec<f64>) -> TimeScales { <TimeScales>::scales_seconds(this, a1) } };
const _: () = { fn calls(this: Weigh, a1: f64) -> Weigh { <Weigh>::total_variance(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Cqt, a1: u32) -> Result<Plan<T>> { <Cqt>::plan::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Mel, a1: u32) -> Result<Plan<T>> { <Mel>::plan::<T>(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Plan<T>) -> &'this Axes { <Plan<T>>::axes(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Plan<T>) -> Result<Stream<T>> { <Plan<T>>::stream(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Plan<T>) -> u32 { <Plan<T>>::rate_hz(this) } };
const _: () = { fn calls<'this, T: Real>(this: &'this Plan<T>, a1: &[T]) -> Result<DMatrix<T>> { <Plan<T>>::transform(this, a1) } };
const _: () = { fn calls<'this, T: Real>(this: &'this mut Stream<T>, a1: &[T]) -> Result<DMatrix<T>> { <Stream<T>>::push(this, a1) } };
const _: () = { fn calls<'this>(this: &'this Cqt) -> Result<Axes> { <Cqt>::axes(this) } };
const _: () = { fn calls<'this>(this: &'this Mel) -> Result<Axes> { <Mel>::axes(this) } };
const _: () = { fn calls<T: Real>(this: Stream<T>) -> Result<DMatrix<T>> { <Stream<T>>::finish(this) } };
const _: () = { fn defaults(it: Plan) -> Plan<f32> { it } };
const _: () = { fn defaults(it: Stream) -> Stream<f32> { it } };
const _: () = { fn implements(it: Compress) -> impl Clone { it } };
const _: () = { fn implements(it: Compress) -> impl Default { it } };
const _: () = { fn implements(it: Compress) -> impl PartialEq { it } };
const _: () = { fn implements(it: Compress) -> impl Restore { it } };
const _: () = { fn implements(it: Compress) -> impl Save { it } };
const _: () = { fn implements(it: Compress) -> impl Send { it } };
const _: () = { fn implements(it: Compress) -> impl Sync { it } };
const _: () = { fn implements(it: Compress) -> impl Unpin { it } };
const _: () = { fn implements(it: Compress) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Compress) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Compression) -> impl Clone { it } };
const _: () = { fn implements(it: Compression) -> impl Copy { it } };
const _: () = { fn implements(it: Compression) -> impl Eq { it } };
const _: () = { fn implements(it: Compression) -> impl PartialEq { it } };
const _: () = { fn implements(it: Compression) -> impl Send { it } };
const _: () = { fn implements(it: Compression) -> impl Sync { it } };
const _: () = { fn implements(it: Compression) -> impl Unpin { it } };
const _: () = { fn implements(it: Compression) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Compression) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Cqt) -> impl Clone { it } };
const _: () = { fn implements(it: Cqt) -> impl Default { it } };
const _: () = { fn implements(it: Cqt) -> impl PartialEq { it } };
const _: () = { fn implements(it: Cqt) -> impl Send { it } };
const _: () = { fn implements(it: Cqt) -> impl Sync { it } };
const _: () = { fn implements(it: Cqt) -> impl Unpin { it } };
const _: () = { fn implements(it: Cqt) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Cqt) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: CqtMode) -> impl Clone { it } };
const _: () = { fn implements(it: CqtMode) -> impl Copy { it } };
const _: () = { fn implements(it: CqtMode) -> impl Eq { it } };
const _: () = { fn implements(it: CqtMode) -> impl PartialEq { it } };
const _: () = { fn implements(it: CqtMode) -> impl Send { it } };
const _: () = { fn implements(it: CqtMode) -> impl Sync { it } };
const _: () = { fn implements(it: CqtMode) -> impl Unpin { it } };
const _: () = { fn implements(it: CqtMode) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: CqtMode) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Describe) -> impl Clone { it } };
const _: () = { fn implements(it: Describe) -> impl Default { it } };
const _: () = { fn implements(it: Describe) -> impl PartialEq { it } };
const _: () = { fn implements(it: Describe) -> impl Restore { it } };
const _: () = { fn implements(it: Describe) -> impl Save { it } };
const _: () = { fn implements(it: Describe) -> impl Send { it } };
const _: () = { fn implements(it: Describe) -> impl Sync { it } };
const _: () = { fn implements(it: Describe) -> impl Unpin { it } };
const _: () = { fn implements(it: Describe) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Describe) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Descriptor) -> impl Clone { it } };
const _: () = { fn implements(it: Descriptor) -> impl Copy { it } };
const _: () = { fn implements(it: Descriptor) -> impl Eq { it } };
const _: () = { fn implements(it: Descriptor) -> impl PartialEq { it } };
const _: () = { fn implements(it: Descriptor) -> impl Send { it } };
const _: () = { fn implements(it: Descriptor) -> impl Sync { it } };
const _: () = { fn implements(it: Descriptor) -> impl Unpin { it } };
const _: () = { fn implements(it: Descriptor) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Descriptor) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: DropSilence) -> impl Clone { it } };
const _: () = { fn implements(it: DropSilence) -> impl Default { it } };
const _: () = { fn implements(it: DropSilence) -> impl PartialEq { it } };
const _: () = { fn implements(it: DropSilence) -> impl Restore { it } };
const _: () = { fn implements(it: DropSilence) -> impl Save { it } };
const _: () = { fn implements(it: DropSilence) -> impl Send { it } };
const _: () = { fn implements(it: DropSilence) -> impl Sync { it } };
const _: () = { fn implements(it: DropSilence) -> impl Unpin { it } };
const _: () = { fn implements(it: DropSilence) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: DropSilence) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: HogSpd) -> impl Clone { it } };
const _: () = { fn implements(it: HogSpd) -> impl Default { it } };
const _: () = { fn implements(it: HogSpd) -> impl PartialEq { it } };
const _: () = { fn implements(it: HogSpd) -> impl Restore { it } };
const _: () = { fn implements(it: HogSpd) -> impl Save { it } };
const _: () = { fn implements(it: HogSpd) -> impl Send { it } };
const _: () = { fn implements(it: HogSpd) -> impl Sync { it } };
const _: () = { fn implements(it: HogSpd) -> impl Unpin { it } };
const _: () = { fn implements(it: HogSpd) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: HogSpd) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Level) -> impl Clone { it } };
const _: () = { fn implements(it: Level) -> impl Default { it } };
const _: () = { fn implements(it: Level) -> impl PartialEq { it } };
const _: () = { fn implements(it: Level) -> impl Restore { it } };
const _: () = { fn implements(it: Level) -> impl Save { it } };
const _: () = { fn implements(it: Level) -> impl Send { it } };
const _: () = { fn implements(it: Level) -> impl Sync { it } };
const _: () = { fn implements(it: Level) -> impl Unpin { it } };
const _: () = { fn implements(it: Level) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Level) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Mel) -> impl Clone { it } };
const _: () = { fn implements(it: Mel) -> impl Default { it } };
const _: () = { fn implements(it: Mel) -> impl PartialEq { it } };
const _: () = { fn implements(it: Mel) -> impl Send { it } };
const _: () = { fn implements(it: Mel) -> impl Sync { it } };
const _: () = { fn implements(it: Mel) -> impl Unpin { it } };
const _: () = { fn implements(it: Mel) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Mel) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Mfcc) -> impl Clone { it } };
const _: () = { fn implements(it: Mfcc) -> impl Default { it } };
const _: () = { fn implements(it: Mfcc) -> impl PartialEq { it } };
const _: () = { fn implements(it: Mfcc) -> impl Restore { it } };
const _: () = { fn implements(it: Mfcc) -> impl Save { it } };
const _: () = { fn implements(it: Mfcc) -> impl Send { it } };
const _: () = { fn implements(it: Mfcc) -> impl Sync { it } };
const _: () = { fn implements(it: Mfcc) -> impl Unpin { it } };
const _: () = { fn implements(it: Mfcc) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Mfcc) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Patches) -> impl Clone { it } };
const _: () = { fn implements(it: Patches) -> impl Default { it } };
const _: () = { fn implements(it: Patches) -> impl PartialEq { it } };
const _: () = { fn implements(it: Patches) -> impl Restore { it } };
const _: () = { fn implements(it: Patches) -> impl Save { it } };
const _: () = { fn implements(it: Patches) -> impl Send { it } };
const _: () = { fn implements(it: Patches) -> impl Sync { it } };
const _: () = { fn implements(it: Patches) -> impl Unpin { it } };
const _: () = { fn implements(it: Patches) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Patches) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Resize) -> impl Clone { it } };
const _: () = { fn implements(it: Resize) -> impl Default { it } };
const _: () = { fn implements(it: Resize) -> impl PartialEq { it } };
const _: () = { fn implements(it: Resize) -> impl Restore { it } };
const _: () = { fn implements(it: Resize) -> impl Save { it } };
const _: () = { fn implements(it: Resize) -> impl Send { it } };
const _: () = { fn implements(it: Resize) -> impl Sync { it } };
const _: () = { fn implements(it: Resize) -> impl Unpin { it } };
const _: () = { fn implements(it: Resize) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Resize) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Segments) -> impl Clone { it } };
const _: () = { fn implements(it: Segments) -> impl Default { it } };
const _: () = { fn implements(it: Segments) -> impl PartialEq { it } };
const _: () = { fn implements(it: Segments) -> impl Restore { it } };
const _: () = { fn implements(it: Segments) -> impl Save { it } };
const _: () = { fn implements(it: Segments) -> impl Send { it } };
const _: () = { fn implements(it: Segments) -> impl Sync { it } };
const _: () = { fn implements(it: Segments) -> impl Unpin { it } };
const _: () = { fn implements(it: Segments) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Segments) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Slice) -> impl Clone { it } };
const _: () = { fn implements(it: Slice) -> impl Default { it } };
const _: () = { fn implements(it: Slice) -> impl PartialEq { it } };
const _: () = { fn implements(it: Slice) -> impl Restore { it } };
const _: () = { fn implements(it: Slice) -> impl Save { it } };
const _: () = { fn implements(it: Slice) -> impl Send { it } };
const _: () = { fn implements(it: Slice) -> impl Sync { it } };
const _: () = { fn implements(it: Slice) -> impl Unpin { it } };
const _: () = { fn implements(it: Slice) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Slice) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: TimeScales) -> impl Clone { it } };
const _: () = { fn implements(it: TimeScales) -> impl Default { it } };
const _: () = { fn implements(it: TimeScales) -> impl PartialEq { it } };
const _: () = { fn implements(it: TimeScales) -> impl Restore { it } };
const _: () = { fn implements(it: TimeScales) -> impl Save { it } };
const _: () = { fn implements(it: TimeScales) -> impl Send { it } };
const _: () = { fn implements(it: TimeScales) -> impl Sync { it } };
const _: () = { fn implements(it: TimeScales) -> impl Unpin { it } };
const _: () = { fn implements(it: TimeScales) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: TimeScales) -> impl std::fmt::Debug { it } };
const _: () = { fn implements(it: Weigh) -> impl Clone { it } };
const _: () = { fn implements(it: Weigh) -> impl Default { it } };
const _: () = { fn implements(it: Weigh) -> impl PartialEq { it } };
const _: () = { fn implements(it: Weigh) -> impl Restore { it } };
const _: () = { fn implements(it: Weigh) -> impl Save { it } };
const _: () = { fn implements(it: Weigh) -> impl Send { it } };
const _: () = { fn implements(it: Weigh) -> impl Sync { it } };
const _: () = { fn implements(it: Weigh) -> impl Unpin { it } };
const _: () = { fn implements(it: Weigh) -> impl serde::Serialize { it } };
const _: () = { fn implements(it: Weigh) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<'de>(it: Compress) -> impl serde::Deserialize<'de> where Compress: Default { it } };
const _: () = { fn implements<'de>(it: Compression) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Cqt) -> impl serde::Deserialize<'de> where Cqt: Default { it } };
const _: () = { fn implements<'de>(it: CqtMode) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: Describe) -> impl serde::Deserialize<'de> where Describe: Default { it } };
const _: () = { fn implements<'de>(it: Descriptor) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn implements<'de>(it: DropSilence) -> impl serde::Deserialize<'de> where DropSilence: Default { it } };
const _: () = { fn implements<'de>(it: HogSpd) -> impl serde::Deserialize<'de> where HogSpd: Default { it } };
const _: () = { fn implements<'de>(it: Level) -> impl serde::Deserialize<'de> where Level: Default { it } };
const _: () = { fn implements<'de>(it: Mel) -> impl serde::Deserialize<'de> where Mel: Default { it } };
const _: () = { fn implements<'de>(it: Mfcc) -> impl serde::Deserialize<'de> where Mfcc: Default { it } };
const _: () = { fn implements<'de>(it: Patches) -> impl serde::Deserialize<'de> where Patches: Default { it } };
const _: () = { fn implements<'de>(it: Resize) -> impl serde::Deserialize<'de> where Resize: Default { it } };
const _: () = { fn implements<'de>(it: Segments) -> impl serde::Deserialize<'de> where Segments: Default { it } };
const _: () = { fn implements<'de>(it: Slice) -> impl serde::Deserialize<'de> where Slice: Default { it } };
const _: () = { fn implements<'de>(it: TimeScales) -> impl serde::Deserialize<'de> where TimeScales: Default { it } };
const _: () = { fn implements<'de>(it: Weigh) -> impl serde::Deserialize<'de> where Weigh: Default { it } };
const _: () = { fn implements<T: Clone + Real>(it: Plan<T>) -> impl Clone { it } };
const _: () = { fn implements<T: Real>(it: Compress) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Describe) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: DropSilence) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: HogSpd) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: Level) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Mfcc) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Patches) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Plan<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: Plan<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: Plan<T>) -> impl Unpin { it } };
const _: () = { fn implements<T: Real>(it: Plan<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: Real>(it: Resize) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Segments) -> impl Featurizer<T> { it } };
const _: () = { fn implements<T: Real>(it: Slice) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Stream<T>) -> impl Send { it } };
const _: () = { fn implements<T: Real>(it: Stream<T>) -> impl Sync { it } };
const _: () = { fn implements<T: Real>(it: Stream<T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn implements<T: Real>(it: Stream<T>) -> impl std::fmt::Debug { it } };
const _: () = { fn implements<T: Real>(it: TimeScales) -> impl Stage<T> { it } };
const _: () = { fn implements<T: Real>(it: Weigh) -> impl Stage<T> { it } };
const _: () = { fn shape(it: &Compress) { match it { Compress { compression, exponent, floor_db, pcen_seconds, pcen_gain, pcen_bias, .. } => { let _: *const Compression = compression; let _: *const f64 = exponent; let _: *const f64 = floor_db; let _: *const f64 = pcen_seconds; let _: *const f64 = pcen_gain; let _: *const f64 = pcen_bias; } } } };
const _: () = { fn shape(it: &Compression) { match it { Compression::None => {} Compression::Root => {} Compression::Log => {} Compression::LogAboveFloor => {} Compression::Pcen => {} _ => {} } } };
const _: () = { fn shape(it: &Cqt) { match it { Cqt { fmin_hz, fmax_hz, bands_per_octave, hop_seconds, q_scale, mode, rescale, .. } => { let _: *const f64 = fmin_hz; let _: *const f64 = fmax_hz; let _: *const usize = bands_per_octave; let _: *const f64 = hop_seconds; let _: *const f64 = q_scale; let _: *const CqtMode = mode; let _: *const bool = rescale; } } } };
const _: () = { fn shape(it: &CqtMode) { match it { CqtMode::Energy => {} CqtMode::Point => {} _ => {} } } };
const _: () = { fn shape(it: &Describe) { match it { Describe { descriptors, slice_seconds, modulation_octaves, .. } => { let _: *const Vec<Descriptor> = descriptors; let _: *const Option<f64> = slice_seconds; let _: *const usize = modulation_octaves; } } } };
const _: () = { fn shape(it: &Descriptor) { match it { Descriptor::Mean => {} Descriptor::Deviation => {} Descriptor::Flux => {} Descriptor::Modulation => {} _ => {} } } };
const _: () = { fn shape(it: &DropSilence) { match it { DropSilence { silence_db, .. } => { let _: *const f64 = silence_db; } } } };
const _: () = { fn shape(it: &HogSpd) { match it { HogSpd { image_bands, image_frames, smoothing_passes, cell_pixels, directions, levels, floor_db, .. } => { let _: *const usize = image_bands; let _: *const usize = image_frames; let _: *const usize = smoothing_passes; let _: *const usize = cell_pixels; let _: *const usize = directions; let _: *const usize = levels; let _: *const f64 = floor_db; } } } };
const _: () = { fn shape(it: &Level) { match it { Level { level_share, .. } => { let _: *const f64 = level_share; } } } };
const _: () = { fn shape(it: &Mel) { match it { Mel { fmin_hz, fmax_hz, bands, hop_seconds, window_seconds, rescale, .. } => { let _: *const f64 = fmin_hz; let _: *const f64 = fmax_hz; let _: *const usize = bands; let _: *const f64 = hop_seconds; let _: *const Option<f64> = window_seconds; let _: *const bool = rescale; } } } };
const _: () = { fn shape(it: &Mfcc) { match it { Mfcc { coefficients, differences, difference_frames, floor_db, .. } => { let _: *const usize = coefficients; let _: *const usize = differences; let _: *const usize = difference_frames; let _: *const f64 = floor_db; } } } };
const _: () = { fn shape(it: &Patches) { match it { Patches { patch_frames, stride_frames, .. } => { let _: *const usize = patch_frames; let _: *const usize = stride_frames; } } } };
const _: () = { fn shape(it: &Resize) { match it { Resize { resize_frames, resize_bands, .. } => { let _: *const usize = resize_frames; let _: *const Option<usize> = resize_bands; } } } };
const _: () = { fn shape(it: &Segments) { match it { Segments { segments, pooling, .. } => { let _: *const usize = segments; let _: *const Vec<Pooling> = pooling; } } } };
const _: () = { fn shape(it: &Slice) { match it { Slice { slice_seconds, .. } => { let _: *const f64 = slice_seconds; } } } };
const _: () = { fn shape(it: &TimeScales) { match it { TimeScales { scales_seconds, .. } => { let _: *const Vec<f64> = scales_seconds; } } } };
const _: () = { fn shape(it: &Weigh) { match it { Weigh { total_variance, .. } => { let _: *const f64 = total_variance; } } } };
const _: () = { fn shape<T: Real>(it: &Plan<T>) { match it { Plan { .. } => { } } } };
const _: () = { fn shape<T: Real>(it: &Stream<T>) { match it { Stream { .. } => { } } } };
