//! The choice between the batch solver and the online one.

use super::batch::{self, CoupledMatrices};
use super::model::Tucker2Model;
use super::online::Tucker2Trainer;
use super::settings::Tucker2;
use super::stack::Stack;
use sonodict_core::{Context, Fit, Fitted, Real, Result, Source, train};

/// The most values that the batch solver holds before the online form takes over.
const BATCH_VALUES: usize = 1 << 26;

impl Tucker2 {
    /// Runs the batch solver on all of `data`, whose cores must also explain the `coupled` matrices.
    pub fn fit_coupled<T: Real>(
        &self,
        data: &dyn Source<T>,
        coupled: CoupledMatrices<T>,
        ctx: &Context,
    ) -> Result<Fitted<Tucker2Model<T>>> {
        let (bands, frames) = self.shape(data)?;
        coupled.check(self, data.len())?;
        let stack = Stack::read(data, &Vec::from_iter(0..data.len()), bands, frames)?;
        Fitted::recording(ctx, |ctx| batch::fit(self, stack, Some(coupled), ctx))
    }
}

impl<T: Real> Fit<T> for Tucker2 {
    type Model = Tucker2Model<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Fitted::recording(ctx, |ctx| {
            let (bands, frames) = self.shape(data)?;
            let values = (bands * frames + 3 * self.atoms * self.time_atoms).saturating_mul(data.len());
            if self.online.unwrap_or(values > BATCH_VALUES) {
                return Ok(train(Tucker2Trainer::new(self, data, ctx)?, data, ctx)?.finish());
            }
            batch::fit(self, Stack::read(data, &Vec::from_iter(0..data.len()), bands, frames)?, None, ctx)
        })
    }

    fn uses_labels(&self) -> bool {
        false
    }
}
