//! The commands that leave a step to the host but wait for nothing: `encode`, and copies of textures.

use std::rc::Rc;

use super::model::{HostAction, HostTask};
use crate::{
    Argument, Buffer, Call, Result,
    error::{bail, ensure},
    ops::TextureCopy,
    resource::{HostKey, Life},
    task::HostWrite,
};

/// The buffer, or the elements that stand for the texture.
fn used_by_encoder(argument: &Argument) -> Result<Buffer> {
    match argument {
        Argument::Buffer(buffer) => {
            let lasts = buffer.allocation.life == Life::Lasting;
            ensure!(lasts, Argument, "encode cannot use a temp, which has no GPUBuffer of its own");
            buffer.check_fixed().map(|()| buffer.clone())
        }
        Argument::Texture(texture) => {
            let texels = texture.require_texels()?;
            texels.as_buffer(&texels.whole_view())
        }
        _ => bail!(Argument, "encode reads and writes buffers, textures, and params of those"),
    }
}

impl HostTask {
    /// The call must have no params of resources left.
    pub(super) fn of_encode(function: &Rc<HostKey>, call: &Call, reads: usize) -> Result<Self> {
        let buffers = call.arguments.iter().map(|(_, argument)| used_by_encoder(argument)).collect::<Result<_>>()?;
        Ok(Self { action: HostAction::Encode(function.clone()), buffers, reads, label: None })
    }

    pub(super) fn of_copy(copy: &TextureCopy) -> Self {
        let mut buffers = vec![copy.subresources.clone(), copy.rows.clone()];
        if copy.is_to_texture {
            buffers.reverse();
        }
        Self { action: HostAction::Copy(Box::new(copy.clone())), buffers, reads: 1, label: None }
    }

    pub(super) fn write(&self) -> HostWrite {
        match self.action {
            HostAction::Call(_) => HostWrite::Update,
            HostAction::Encode(_) => HostWrite::Store,
            HostAction::Copy(_) => HostWrite::Replace,
        }
    }
}
